// Stripe's two files of payouts. Both write a payout as a positive amount.
import { PROVIDER_PAYOUT_STATUSES, type PayoutNews } from "@/db/formats/payouts";
import { DAY_MS } from "@/lib/kernel/durations";
import type { BalanceMovement } from "../contract/facts";
import { negated, unsigned, type Layout, type StatementCells } from "../contract/layout";
import { CATEGORIES } from "./categories";
import { returnOf } from "./payout";
import { asPayout, asStripeWord, movementsOf, readTransaction, typeOf } from "./transaction-row";

const COMMON = {
  lists: ["payout"],
  cannotCheck: () => ["Payments, refunds, disputes and fees: the file lists only payouts."],
  totalOf: (cells) => cells.optionalAmount("amount") && negated(unsigned(cells.amount("amount"))),
} satisfies Partial<Layout>;

/** The day is written as a midnight in some zone, so the nearest midnight in UTC is that of the same day. */
function asSent(cells: StatementCells, movements: BalanceMovement[], status?: PayoutNews["status"]): BalanceMovement[] {
  const arrival = cells.text("arrivalDate") ? cells.date("arrivalDate").from : undefined;
  const expectedOn = arrival === undefined ? undefined : new Date(arrival + DAY_MS / 2 - 1).toISOString().slice(0, 10);
  return asPayout(cells, movements, false).map((one) =>
    one.payout ? { ...one, payout: { ...one.payout, expectedOn, status } } : one,
  );
}

/** Only `effective_at`, in place of `created`, tells it from the balance report whichever columns were chosen. */
export const stripePayoutsReportLayout: Layout = {
  ...COMMON,
  title: "Stripe itemized payouts report",
  headers: {
    id: ["balance_transaction_id"],
    date: ["effective_at_utc", "effective_at"],
    type: ["reporting_category"],
    currency: ["currency"],
    amount: ["gross"],
    fee: ["fee"],
    memo: ["description"],
    partId: ["payout_id"],
    arrivalDate: ["payout_expected_arrival_date"],
    bankReference: ["trace_id"],
  },
  required: ["id", "date", "type", "currency", "amount"],
  knowsType: (word) => CATEGORIES.has(asStripeWord(word)),

  read(cells) {
    const category = typeOf(cells);
    if (CATEGORIES.get(category) !== "payout") return readTransaction(cells, category);
    const directed = (amount = "0") => (category === "payout" ? unsigned(amount) : negated(unsigned(amount)));
    const movements = movementsOf(cells, cells.id("id"), [
      ["", "payout", directed(cells.amount("amount"))],
      [":fee", "fee", directed(cells.optionalAmount("fee"))],
    ]);
    const told = category === "payout" ? asSent(cells, movements) : asPayout(cells, movements, true);
    return { line: cells.row.line, kind: "movement", movements: told };
  },
};

function payoutOf(cells: StatementCells): BalanceMovement[] {
  // Under the payout's own id, a pull or a balance report would book it a second time.
  const id = cells.optionalId("id") || cells.fail("id", "needs the id of a balance transaction");
  const amount = cells.amount("amount");
  const word = asStripeWord(cells.text("status"));
  const status =
    PROVIDER_PAYOUT_STATUSES.find((one) => one === word) ?? cells.fail("status", "is not a payout's status");
  // One that is on its way has left the balance already.
  const sent = movementsOf(cells, id, [["", "payout", amount]]);
  if (status !== "failed" && status !== "canceled") return asSent(cells, sent, status);
  const named = returnOf(cells.id("partId"), cells.optionalId("failureId") || undefined);
  // The export does not say when it came back.
  const at = cells.date("arrivalDate").from;
  const back = asPayout(cells, movementsOf(cells, id, [["", "payout", negated(amount)]]), true);
  return [
    ...asSent(cells, sent),
    ...back.map((one) => ({ ...one, ...named, at: Math.max(at, one.at), payout: { ...one.payout, status } })),
  ];
}

/** The export of the Dashboard's list of payouts. Only the arrival date tells it from the export of payments. */
export const stripePayoutsExportLayout: Layout = {
  ...COMMON,
  title: "Stripe payouts export",
  headers: {
    id: ["Balance Transaction"],
    failureId: ["Failure Balance Transaction"],
    partId: ["id"],
    date: ["Created (UTC)", "Created date (UTC)", "Created"],
    arrivalDate: ["Arrival Date (UTC)", "Arrival Date"],
    amount: ["Amount"],
    currency: ["Currency"],
    status: ["Status"],
    memo: ["Description"],
    failureReason: ["Failure Message", "Failure Code"],
  },
  required: ["partId", "date", "arrivalDate", "amount", "status"],

  read(cells) {
    const signed = { amount: negated(cells.amount("amount")), currency: cells.currency("currency") };
    if (!cells.has("id"))
      cells.fail("partId", "cannot be booked without the column Balance Transaction. Export all columns");
    return { line: cells.row.line, kind: "movement", movements: payoutOf(cells), signed };
  },
};
