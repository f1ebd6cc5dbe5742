// Stripe's two files of payouts. Both write a payout as a positive amount.
import type { BalanceMovement } from "../contract/facts";
import { negated, unsigned, type Layout, type StatementCells } from "../contract/layout";
import { CATEGORIES } from "./categories";
import { asStripeWord, movementsOf, readTransaction, typeOf } from "./transaction-row";

const COMMON = {
  lists: ["payout"],
  cannotCheck: () => ["Payments, refunds, disputes and fees: the file lists only payouts."],
  totalOf: (cells) => cells.optionalAmount("amount") && negated(unsigned(cells.amount("amount"))),
} satisfies Partial<Layout>;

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
    return { line: cells.row.line, kind: "movement", movements };
  },
};

/** Whether a payout of each status came back. One that is on its way has left the balance already. */
const CAME_BACK = new Map(
  Object.entries({ paid: false, pending: false, in_transit: false, failed: true, canceled: true }),
);

function payoutOf(cells: StatementCells): BalanceMovement[] {
  // Under the payout's own id, a pull or a balance report would book it a second time.
  const id = cells.optionalId("id") || cells.fail("id", "needs the id of a balance transaction");
  const amount = cells.amount("amount");
  const cameBack =
    CAME_BACK.get(asStripeWord(cells.text("status"))) ?? cells.fail("status", "is not a payout's status");
  const failureId = cells.optionalId("failureId");
  if (!cameBack || !failureId) return movementsOf(cells, id, [["", "payout", cameBack ? "0" : amount]]);
  // The export does not say when it came back.
  const at = cells.date("arrivalDate").from;
  return [
    ...movementsOf(cells, id, [["", "payout", amount]]),
    ...movementsOf(cells, failureId, [["", "payout", negated(amount)]]).map((back) => ({
      ...back,
      at: Math.max(at, back.at),
    })),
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
  },
  required: ["partId", "date", "arrivalDate", "amount", "status"],

  read(cells) {
    const signed = { amount: negated(cells.amount("amount")), currency: cells.currency("currency") };
    if (!cells.has("id"))
      cells.fail("partId", "cannot be booked without the column Balance Transaction. Export all columns");
    return { line: cells.row.line, kind: "movement", movements: payoutOf(cells), signed };
  },
};
