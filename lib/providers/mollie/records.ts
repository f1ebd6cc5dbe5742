import { toMicros } from "@/db/micros";
import { DAY_MS } from "@/lib/kernel/durations";
import { groupBy } from "@/lib/kernel/grouping";
import type { BalanceMovement } from "../contract/facts";
import { InvalidData } from "../contract/provider";
import { ApiFailure, type OfficialRecord, type Range, type RecordsApi } from "../contract/records";
import { Fields } from "../toolkit/fields";
import { readOrFail } from "../toolkit/records-calls";
import {
  contextOf,
  conversion,
  feeFact,
  movementsOf,
  paymentIdOf,
  readBalance,
  signedAmount,
  transactionsSince,
} from "./balance";
import { isAccessToken, pullingClient, type Client } from "./client";
import { listSince, pagesSince } from "./lists";
import { payoutRecords } from "./payouts";
import { moneyOf, timeOf } from "./read";
import { mollieSettings } from "./settings";
import { fetchWholePayment, hasAnyParts, partsIn, readWholePayment } from "./whole-payment";

/** How long before a range a payment may have begun, or a refund been made, and still change in it. */
const LOOK_BACK_MS = 14 * DAY_MS;
const REVERSED_WITHIN_MS = 180 * DAY_MS;

/** A transaction is in the balance's currency, and the object that it is about in the customer's. */
function conversionsOf(whole: Fields, transactions: Fields[], saidAt: number): BalanceMovement[] {
  const payment = whole.object("payment");
  const objects = [payment, ...partsIn(whole, "refunds"), ...partsIn(whole, "chargebacks")];
  return transactions.flatMap((transaction) => {
    const context = contextOf(transaction);
    const id = context?.optionalText("refundId") ?? context?.optionalText("chargebackId") ?? payment.text("id");
    const object = objects.find(({ values }) => values.id === id);
    if (!object) return [];
    const isCapture = transaction.values.type === "capture";
    // Of several captures, each would need an amount of its own.
    if (isCapture && transactions.filter(({ values }) => values.type === "capture").length > 1) return [];
    const { amount, currency } = moneyOf(
      object,
      isCapture && object.has("amountCaptured") ? "amountCaptured" : "amount",
    );
    const got = signedAmount(transaction, "initialAmount");
    const isUndone = got < 0n === (object === payment);
    return conversion(
      isUndone ? `${id}:back` : id,
      timeOf(transaction, "createdAt") ?? saidAt,
      [got < 0n ? -toMicros(amount) : toMicros(amount), currency],
      [got, transaction.object("resultAmount").currency()],
    );
  });
}

function paymentRecords({ access }: Client, whole: Fields, transactions: Fields[] = []): OfficialRecord[] {
  const at = access.now().getTime();
  return readOrFail(
    `Mollie's payment ${whole.optionalObject("payment")?.optionalText("id") ?? "without an id"}`,
    () => {
      const { mode, payment } = readWholePayment(whole, at, mollieSettings.parse(access.settings));
      if (mode && mode !== access.mode)
        throw new ApiFailure(`The API key is for Mollie's ${mode} mode, but this is a ${access.mode} source.`);
      payment.facts.push(...transactions.flatMap((transaction) => feeFact(transaction, at)));
      const record = { ...whole.values, balanceTransactions: transactions.map(({ values }) => values) };
      const movements = conversionsOf(whole, transactions, at);
      const converted = { recordId: `${payment.id}:converted`, type: "record.conversion", reading: { movements } };
      return [
        { recordId: payment.id, type: "record.payment", record, reading: { payment } },
        ...(movements.length > 0 ? [{ ...converted, record: record.balanceTransactions }] : []),
      ];
    },
  );
}

async function findRecords(client: Client, id: string, transactions?: Fields[]): Promise<OfficialRecord[]> {
  const whole = await fetchWholePayment(client, id);
  return typeof whole === "string" ? [] : paymentRecords(client, Fields.ofBody(whole), transactions);
}

async function* list(client: Client, range: Range): AsyncGenerator<OfficialRecord[]> {
  const [from, to] = [range.from.getTime(), range.to.getTime()];
  const { leavesPayouts } = mollieSettings.parse(client.access.settings);
  const happened = (object: Fields, ...times: string[]) =>
    times.some((name) => (timeOf(object, name) ?? -1) >= from && (timeOf(object, name) ?? Infinity) < to);

  // A refund does not say when its status changed, so each recent one is looked at until the range has passed it.
  const refunds = (await listSince(client, "/refunds", from - LOOK_BACK_MS)).filter(
    (refund) => (timeOf(refund, "createdAt") ?? 0) < to,
  );
  const chargebacks = await listSince(client, "/chargebacks", from - REVERSED_WITHIN_MS);
  const parts = [...refunds, ...chargebacks.filter((one) => happened(one, "createdAt", "reversedAt"))];
  const changed = new Set(parts.map((part) => part.text("paymentId")));

  const since = isAccessToken(client.access.key) ? await transactionsSince(client, from) : [];
  const transactions = since.filter((transaction) => happened(transaction, "createdAt"));
  const byPayment = groupBy(transactions, paymentIdOf);
  const left = new Set([...changed, ...[...byPayment.keys()].flatMap((id) => id ?? [])]);

  const given = new Set<string>();
  for await (const page of pagesSince(client, "/payments", from - LOOK_BACK_MS))
    for (const payment of page) {
      const id = payment.text("id");
      if (given.has(id) || !(left.has(id) || happened(payment, "createdAt", "paidAt", "authorizedAt"))) continue;
      given.add(id);
      // A payment without parts costs no call of its own.
      yield changed.has(id) || hasAnyParts(payment)
        ? await findRecords(client, id, byPayment.get(id))
        : paymentRecords(client, new Fields({ payment: payment.values }), byPayment.get(id));
    }
  for (const id of left) if (!given.has(id)) yield await findRecords(client, id, byPayment.get(id));

  if (leavesPayouts) return;
  yield transactions.flatMap((transaction) => {
    const movements = movementsOf(transaction, to);
    const record = { recordId: transaction.text("id"), type: "record.balance_transaction", record: transaction.values };
    return movements.length > 0 ? { ...record, reading: { movements } } : [];
  });
  yield* payoutRecords(client, range);
}

/** A record that cannot be read ends the pull: leaving it out would report its payment as missing. */
function unreadable(error: unknown): never {
  throw error instanceof InvalidData ? new ApiFailure(`Mollie's reply cannot be read: ${error.message}`) : error;
}

const LATE = "A payment that is paid more than 14 days after it began is found only if it is already known here.";

export const mollieRecords: RecordsApi = {
  cannotCheck: [LATE, "Payouts before 1 April 2026: Mollie does not list them."],
  statesRefunds: true,
  feesComeFrom: "pull",

  async *list(access, range) {
    try {
      yield* list(pullingClient(access), range);
    } catch (error) {
      unreadable(error);
    }
  },

  findPayment: async (access, id) => (await findRecords(pullingClient(access), id).catch(unreadable))[0],

  balance: (access, at) => readBalance(pullingClient(access), at).catch(unreadable),

  /** A source has a profile's id exactly if its key is an access token. */
  narrow({ pointId, settings }) {
    if (mollieSettings.parse(settings).leavesPayouts)
      return {
        balance: undefined,
        listsMovements: [],
        feesComeFrom: pointId ? "pull" : undefined,
        cannotCheck: [LATE, "Payouts and account fees: they are left to another source."],
      };
    if (pointId) return {};
    const fees =
      "Fees, conversions and the balance: an API key cannot read them. Upload the settlement export, or use an access token.";
    return {
      balance: undefined,
      listsMovements: ["payout"],
      feesComeFrom: "file",
      cannotCheck: [...mollieRecords.cannotCheck, fees],
    };
  },
};
