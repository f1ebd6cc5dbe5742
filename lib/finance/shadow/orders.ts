import type { Micros } from "@/db/micros";
import type { ShadowOrder } from "@/db/schema/shadow";
import { Refusal } from "@/lib/kernel/refusal";
import { excerpt } from "@/lib/kernel/text";

export const MAX_ORDERS = 100_000;

export interface ListedOrder {
  reference: string;
  amount: Micros;
  currency: string;
}

export type Order = Omit<ShadowOrder, "comparisonId">;

/** An order that is listed again is summed: its lines add up to its payment, and a second fulfilment does not. */
export function sumOrders(listed: ListedOrder[]): Order[] {
  const orders = new Map<string, Order>();
  for (const { reference, amount, currency } of listed) {
    const known = orders.get(reference) ?? { reference, currency, amount: 0n, times: 0 };
    if (known.currency !== currency)
      throw new Refusal(
        422,
        `The order ${excerpt(reference, 60)} is listed in both ${known.currency} and ${currency}.`,
      );
    orders.set(reference, { reference, currency, amount: known.amount + amount, times: known.times + 1 });
  }
  return [...orders.values()];
}
