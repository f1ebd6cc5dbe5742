// Registering invoices over HTTP: in batches, and one at a time.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { MAX_BATCH_INVOICES } from "@/lib/books/booking/register-invoice";
import type { Scratch } from "@/tools/scratch/installation";
import { inRounds, report, secondsOf, type Bench } from "./support/bench";
import { withScratch } from "./support/sides";

const IN_BATCHES = 20_000;
const SINGLY = 3000;
const WARM_UP_SHARE = 0.2;

const newInvoice = () =>
  ({ reference: `FV/${randomUUID()}`, amount: "125.50", currency: "PLN", mode: "live", customer: "Acme" }) as const;

/** Invoices a second, from so many callers who each send so many in a call. */
async function rate({ client, sql }: Scratch, count: number, callers: number, perCall: number): Promise<number> {
  const stored = async () => Number((await sql`select count(*) from invoices`)[0]?.count);
  const before = await stored();
  let left = count;
  async function call(): Promise<void> {
    while (left > 0) {
      const invoices = Array.from({ length: Math.min(perCall, left) }, newInvoice);
      left -= invoices.length;
      await (perCall === 1 ? client.invoices.create(newInvoice()) : client.invoices.createMany({ invoices }));
    }
  }
  const seconds = await secondsOf(() => Promise.all(Array.from({ length: callers }, call)));
  assert.equal((await stored()) - before, count);
  return count / seconds;
}

export async function run(bench: Bench): Promise<void> {
  const side = (count: number, callers: number, perCall: number) => () =>
    withScratch(bench, async (scratch) => {
      await scratch.startServer();
      await rate(scratch, bench.sized(count * WARM_UP_SHARE), callers, perCall);
      return rate(scratch, bench.sized(count), callers, perCall);
    });
  report(
    "Invoices registered a second, with the worker running",
    await inRounds(bench, {
      [`In batches of ${MAX_BATCH_INVOICES}, one caller`]: side(IN_BATCHES, 1, MAX_BATCH_INVOICES),
      "One at a time, one caller": side(SINGLY, 1, 1),
      "One at a time, 16 callers": side(SINGLY, 16, 1),
    }),
  );
}
