// Payouts are booked. A settlement moves no money of its own, and only says what a payout carried.
import type { PayoutItem, PayoutNews } from "@/db/formats/payouts";
import { toDecimal, toMicros } from "@/db/micros";
import { DAY_MS } from "@/lib/kernel/durations";
import type { BalanceMovement } from "../contract/facts";
import type { OfficialRecord, Range } from "../contract/records";
import type { Fields } from "../toolkit/fields";
import { signedAmount } from "./balance";
import { isAccessToken, type Client } from "./client";
import { listSince } from "./lists";
import { moneyOf, payoutMovement, timeOf } from "./read";

/** How long a payout is watched for its failure. */
const WATCHED_MS = 14 * DAY_MS;
const SETTLED_WITHIN_MS = 3 * DAY_MS;

const CARRIED = { payments: "payment", captures: "payment", refunds: "refund", chargebacks: "dispute" } as const;

/** Neither names the other, so they are paired only where amount and time leave no doubt. */
function settlementOf(payout: BalanceMovement, payouts: BalanceMovement[], settlements: Fields[]): Fields | undefined {
  const isNear = (amount: string, currency: string, at = NaN) =>
    currency === payout.currency &&
    toMicros(amount) === toMicros(payout.amount) &&
    Math.abs(at - payout.at) <= SETTLED_WITHIN_MS;
  const fitting = settlements.filter((settlement) => {
    if (settlement.values.status === "open" || signedAmount(settlement, "amount") <= 0n) return false;
    const { amount, currency } = moneyOf(settlement);
    return isNear(amount, currency, timeOf(settlement, "settledAt") ?? timeOf(settlement, "createdAt"));
  });
  const rivals = payouts.filter(({ amount, currency, at }) => isNear(amount, currency, at));
  return fitting.length === 1 && rivals.length === 1 ? fitting[0] : undefined;
}

/** Mollie withholds its costs from a settlement as a whole, month by month. */
function costsOf(settlement: Fields): PayoutItem[] {
  const within = (parent: Fields | undefined) =>
    Object.keys(parent?.values ?? {}).flatMap((name) => parent?.optionalObject(name) ?? []);
  const costs = within(settlement.optionalObject("periods"))
    .flatMap(within)
    .flatMap((month) => month.objects("costs"));
  const total = costs.reduce((sum, cost) => sum + signedAmount(cost, "amountGross"), 0n);
  return total === 0n ? [] : [{ id: `${settlement.text("id")}:costs`, kind: "fee", amount: toDecimal(-total) }];
}

async function contentsOf(client: Client, settlement: Fields): Promise<PayoutNews> {
  const id = settlement.text("id");
  const items = new Map<string, PayoutItem>();
  for (const [name, kind] of Object.entries(CARRIED))
    for (const object of await listSince(client, `/settlements/${encodeURIComponent(id)}/${name}`, 0)) {
      if (!object.has("settlementAmount")) continue;
      const payment = object.optionalText("paymentId") ?? object.text("id");
      // A payment that was captured is settled through its captures.
      if (name === "captures") items.delete(payment);
      const amount = toDecimal(signedAmount(object, "settlementAmount"));
      items.set(object.text("id"), { id: `${id}:${object.text("id")}`, kind, payment, amount });
    }
  const reference = settlement.optionalText("reference");
  return { bankReference: reference, batch: reference, items: [...items.values(), ...costsOf(settlement)] };
}

/** Those that were made or that ended in the range. */
export async function* payoutRecords(client: Client, { from, to }: Range): AsyncGenerator<OfficialRecord[]> {
  const [since, asOf] = [from.getTime() - WATCHED_MS, client.access.now().getTime()];
  const listed = (await listSince(client, "/payouts", since)).map((record) => {
    return { record, movement: payoutMovement(record, asOf) };
  });
  const due = listed.filter(({ record, movement: { at, payout } }) => {
    const hasEnded = payout?.status === "failed" || payout?.status === "canceled";
    return at < to.getTime() && (hasEnded || Math.max(at, timeOf(record, "completedAt") ?? 0) >= from.getTime());
  });
  // Settlements exist only for live money.
  const canRead = due.length > 0 && isAccessToken(client.access.key) && client.access.mode === "live";
  const settlements = canRead ? await listSince(client, "/settlements", since - WATCHED_MS) : [];
  const all = listed.map(({ movement }) => movement);
  for (const { record, movement } of due) {
    const settlement = settlementOf(movement, all, settlements);
    const payout = { ...movement.payout, ...(settlement && (await contentsOf(client, settlement))) };
    const reading = { movements: [{ ...movement, payout }] };
    yield [{ recordId: movement.id, type: "record.payout", record: record.values, reading }];
  }
}
