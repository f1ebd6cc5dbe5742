// The app heard each record's news in order, and the truth last.
import { cents, decimal, sum } from "../model/cents";
import type { BookedPayment } from "../replies";
import type { Check } from "./books";

const gist = ({ status, received, refunded, disputed, reference }: BookedPayment) =>
  `${status}, ${received} received, ${refunded} refunded, ${disputed} disputed, for ${reference}`;

/** The app is told when an invoice becomes paid or written off, or stops being so. */
const standingOf = (status = "") =>
  ({ paid: "paid", overpaid: "paid", written_off: "written off" })[status] ?? "unpaid";

export const checkApp: Check = function* ({ heard, accounts }, books) {
  const about = (id: string, type: string) =>
    heard.filter((each) => (each.data.walletId ?? each.data.id) === id && each.type.startsWith(type));

  for (const payment of books.payments) {
    const told = about(payment.id, "payment.").map(({ data }) => data);
    const last = told.at(-1);
    const detail = `${payment.externalId} is ${gist(payment)}. The app heard: ${told.map(gist).join("; ") || "nothing"}.`;
    if (!last || gist(last) !== gist(payment)) yield { kind: "the app's last news of a payment is wrong", detail };
    if (told.some(({ revision }, index) => revision <= (told[index - 1]?.revision ?? -1)))
      yield { kind: "the app heard news out of order", detail };
  }

  for (const { id, name, amount } of accounts.invoices) {
    const told = about(id, "invoice.");
    const status = books.invoices.get(id)?.status;
    const news = told.map(({ type, data }) => `${type} as ${data.status} with ${data.paid}`).join("; ") || "nothing";
    const detail = `${name} asks ${decimal(amount)} and is ${status}. The app heard: ${news}.`;
    if (told.some(({ type, data }) => type === "invoice.paid" && cents(data.paid) < amount))
      yield { kind: "the app heard that an unpaid invoice is paid", detail };
    if (standingOf(told.at(-1)?.data.status) !== standingOf(status))
      yield { kind: "the app's last news of an invoice is wrong", detail };
  }

  for (const { id, name, byHand } of accounts.wallets) {
    const moved = (type: string) =>
      sum(about(id, type), ({ data }) => (data.paymentId ? Math.abs(cents(data.amount)) : 0));
    const [told, held] = [
      moved("wallet.credited") - moved("wallet.taken_back"),
      (books.balances.get(id) ?? 0) - byHand,
    ];
    const detail = `Payments gave ${name} ${decimal(held)}, and the app heard of ${decimal(told)}.`;
    if (told !== held) yield { kind: "the app's news of a wallet does not add up", detail };
  }
};
