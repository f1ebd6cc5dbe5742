import type { DisputeState } from "@/db/formats/words";
import { sumOf } from "@/lib/kernel/money/amount";
import type { PartFact } from "../contract/facts";
import type { Translation } from "../contract/provider";
import type { Fields } from "../toolkit/fields";
import { fromSeconds } from "../toolkit/times";
import { createdAt, feesOf, linkedId, paymentOf, type Snapshot } from "./snapshot";
import { fromStripeUnits } from "./units";

const [WITHDRAWN, REINSTATED] = [1, 2];

/** How many times the money must have moved for a dispute to have each status. An inquiry ("warning") moves none. */
const LEAST_MOVES = {
  warning_needs_response: 0,
  warning_under_review: 0,
  warning_closed: 0,
  needs_response: 0,
  under_review: 0,
  appeal_needs_response: 0,
  appeal_under_review: 0,
  prevented: 0,
  charge_refunded: 0,
  lost: WITHDRAWN,
  won: REINSTATED,
};
const CLOSED = new Set(["warning_closed", "prevented", "charge_refunded", "lost", "won"]);

function stateOf(status: string): DisputeState | undefined {
  if (status === "won" || status === "lost") return status;
  if (CLOSED.has(status)) return "closed";
  return (["needs_response", "under_review"] as const).find((state) => status.endsWith(state));
}

const MOVES_OF_EVENT: Record<string, number> = {
  "charge.dispute.funds_withdrawn": WITHDRAWN,
  "charge.dispute.funds_reinstated": REINSTATED,
};

/** How often the money has moved, and how much of it is still withheld. */
function movement(dispute: Fields, transactions: Fields[], currency: string, { event = "" }: Snapshot) {
  const amount = dispute.integer("amount");
  const listed = transactions.filter((transaction) => transaction.signedInteger("amount") !== 0n);
  const announced = MOVES_OF_EVENT[event] ?? 0;
  if (listed.length === 0 || listed.length < announced) {
    if (announced && dispute.text("status").startsWith("warning_"))
      throw dispute.invalid("status", `that of a dispute, not of an inquiry, in ${event}`);
    const moves = announced || dispute.word("status", LEAST_MOVES);
    return { moves, withheld: moves === WITHDRAWN ? amount : 0n };
  }
  const changes = listed.map((transaction) => transaction.signedInteger("amount"));
  if (listed.every((transaction) => transaction.currency() === currency))
    return { moves: listed.length, withheld: -changes.reduce((sum, change) => sum + change) };
  // In another settlement currency the sums differ with the rate, so only their directions tell.
  const withdrawals = changes.filter((change) => change < 0n).length;
  if (withdrawals * 2 > changes.length) return { moves: listed.length, withheld: amount };
  // A dispute that is lost although money came back was won in part, and that part is the share that came back.
  const taken = -sumOf(changes.filter((change) => change < 0n));
  const kept = dispute.values.status === "lost" ? -sumOf(changes) : 0n;
  return { moves: listed.length, withheld: kept > 0n ? (amount * kept + taken / 2n) / taken : 0n };
}

/** The balance transactions say what moved. Only without them do the event's type and the status stand in. */
export function readDispute(dispute: Fields, snapshot: Snapshot): Translation {
  const payment = paymentOf(linkedId(dispute, "payment_intent"), linkedId(dispute, "charge"));
  if (!payment) throw dispute.invalid("charge", "an id");
  const status = dispute.text("status");
  const currency = dispute.currency();
  const transactions = dispute.objects("balance_transactions");
  const { moves, withheld } = movement(dispute, transactions, currency, snapshot);
  // An inquiry may become a dispute weeks after it was made, and only then takes the money.
  const withdrawal = transactions.findLast((transaction) => transaction.signedInteger("amount") < 0n);
  const fact: PartFact = {
    kind: "dispute",
    id: dispute.text("id"),
    amount: fromStripeUnits(withheld > 0n ? withheld : dispute.integer("amount"), currency),
    currency,
    moved: withheld > 0n,
    // Moves only ever add up, so they order events of the same second. Between equals, an outcome is the later.
    stage: moves * 2 + (CLOSED.has(status) ? 1 : 0),
    status,
    state: stateOf(status),
    // An appeal follows a loss with no move of money, so between those two the time decides.
    progress: status.startsWith("appeal_") ? moves * 2 + 1 : undefined,
    reason: dispute.optionalText("reason"),
    // Zero means that the customer's bank allows no answer.
    respondBy: fromSeconds(dispute.optionalObject("evidence_details")?.values.due_by)?.getTime() || undefined,
    at: snapshot.at,
    createdAt: (withdrawal && createdAt(withdrawal)) ?? createdAt(dispute),
  };
  const fees = transactions.flatMap((transaction) => feesOf(transaction, snapshot.at));
  return { payment: { ...payment, facts: [fact, ...fees] } };
}
