import type { Micros } from "@/db/micros";
import { formatAmount } from "@/lib/kernel/money/amount";
import type { OpenWork } from "./open-work";

export function sumByCurrency(work: Pick<OpenWork, "currency" | "amount">[]): { currency: string; amount: string }[] {
  const sums = new Map<string, Micros>();
  for (const { currency, amount } of work) if (currency) sums.set(currency, (sums.get(currency) ?? 0n) + amount);
  return [...sums]
    .filter(([, sum]) => sum !== 0n)
    .map(([currency, sum]) => ({ currency, amount: formatAmount(sum, currency) }))
    .sort((a, b) => a.currency.localeCompare(b.currency));
}
