import { toMicros, type Micros } from "@/db/micros";
import type { Payment } from "@/db/schema/payments";
import { sumOf } from "@/lib/kernel/money/amount";
import type { Line } from "./derive";

type Holding = Pick<Line, "kind" | "currency" | "amount">;

/** What the ledger holds for a payment, as its row records it. */
export function holdingsOf({ currency, received, refunded, disputed, fees }: Payment): Holding[] {
  if (!currency) return [];
  return [
    { kind: "payment", currency, amount: received },
    { kind: "refund", currency, amount: refunded },
    { kind: "dispute", currency, amount: disputed },
    ...Object.entries(fees ?? {}).map(([currency, fee]) => ({ kind: "fee" as const, currency, amount: toMicros(fee) })),
  ];
}

/** `after` less `before`, for each key under which they differ. */
function subtract<T extends { amount: Micros }>(after: T[], before: T[], keyOf: (item: T) => string): T[] {
  const changes = new Map<string, T>();
  for (const item of before) if (item.amount !== 0n) changes.set(keyOf(item), { ...item, amount: -item.amount });
  for (const item of after) {
    const key = keyOf(item);
    const earlier = changes.get(key);
    changes.set(key, earlier ? { ...item, amount: item.amount + earlier.amount } : item);
  }
  return [...changes.values()].filter(({ amount }) => amount !== 0n);
}

const holdingKey = ({ kind, currency }: Holding): string => `${kind}:${currency}`;

/**
 * What must be posted to get from one state of a payment to the next. The rows decide how much. The lines only date
 * it, so that two refunds which waited for their payment each take effect on their own day.
 */
export function differenceOf(
  before: { payment: Payment; lines: Line[] },
  after: { payment: Payment; lines: Line[] },
  now: number,
): Line[] {
  const owed = subtract(holdingsOf(after.payment), holdingsOf(before.payment), holdingKey);
  if (owed.length === 0) return [];
  const changed = subtract(after.lines, before.lines, (line) => `${holdingKey(line)}:${line.id}`);
  return owed.flatMap((holding) => {
    const lines = changed.filter((line) => holdingKey(line) === holdingKey(holding));
    const sameWay = lines.filter(({ amount }) => amount > 0n === holding.amount > 0n);
    if (sumOf(sameWay.map(({ amount }) => amount)) === holding.amount) return sameWay;
    const at = sameWay.length > 0 ? sameWay.reduce((last, line) => Math.max(last, line.at), 0) : now;
    return [{ ...holding, id: "", at }];
  });
}
