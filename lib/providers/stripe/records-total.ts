// Stripe gives only its balance now. An earlier one is that, less the balance transactions since.
import { isDeepStrictEqual } from "node:util";
import { SECOND_MS } from "@/lib/kernel/durations";
import { ApiFailure } from "../contract/records";
import type { StripeReader } from "./records-api";
import { fromStripeUnits } from "./units";

type Units = Map<string, bigint>;

const MAX_TRIES = 10;
/** Each list reaches this far back into the one before, in case a transaction showed late. */
const OVERLAP_SECONDS = 60;

function add(units: Units, currency: string, amount: number | bigint): void {
  const code = currency.toUpperCase();
  units.set(code, (units.get(code) ?? 0n) + BigInt(amount));
}

async function unitsNow({ sdk, read }: StripeReader): Promise<Units> {
  const { available, pending } = await read(() => sdk.balance.retrieve());
  const units: Units = new Map();
  for (const { currency, amount } of [...available, ...pending]) add(units, currency, amount);
  return units;
}

/** A list counts only if the balance was the same before and after it. Each try lists just what is new. */
async function unitsAt(reader: StripeReader, at: Date): Promise<Units> {
  const first = Math.ceil(at.getTime() / SECOND_MS);
  const [seen, since] = [new Set<string>(), new Map<string, bigint>()];
  let newest = first;
  let before = await unitsNow(reader);
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    const created = { gte: Math.max(first, newest - OVERLAP_SECONDS) };
    for await (const page of reader.pages((paging) => reader.sdk.balanceTransactions.list({ ...paging, created })))
      for (const transaction of page.filter(({ id }) => !seen.has(id))) {
        seen.add(transaction.id);
        add(since, transaction.currency, transaction.net);
        newest = Math.max(newest, transaction.created);
      }
    const after = await unitsNow(reader);
    if (isDeepStrictEqual(before, after)) {
      for (const [currency, net] of since) add(after, currency, -net);
      return after;
    }
    before = after;
  }
  throw new ApiFailure("Stripe's balance kept changing while it was read. Try again at a quieter time.");
}

export async function readBalance(reader: StripeReader, at?: Date): Promise<Record<string, string>> {
  const units = await (at ? unitsAt(reader, at) : unitsNow(reader));
  return Object.fromEntries([...units].map(([code, total]) => [code, fromStripeUnits(total, code)]));
}
