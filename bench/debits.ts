// Debits on one busy wallet, over HTTP, against the usual way: lock the wallet's row for each debit.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { toDecimal, toMicros } from "@/db/micros";
import { users } from "@/db/schema/people";
import { createWallets } from "@/lib/books/wallets/create";
import { requestCredit } from "@/lib/books/wallets/credit";
import { transaction } from "@/lib/kernel/context";
import { found } from "@/lib/kernel/refusal";
import { createKey } from "@/lib/oversight/auth/keys";
import { postRequest } from "@/tools/scratch/connection";
import type { Scratch } from "@/tools/scratch/installation";
import { inRounds, percentile, report, type Bench } from "./support/bench";
import { sendAll } from "./support/load";
import { startBaseline, withScratch } from "./support/sides";

const DEBITS = 30_000;
const WARM_UP_DEBITS = 5000;
const PRICE = "0.0075";
const OPENING_BALANCE = "1000000";

/** A funded wallet, and the key of the app that debits it. */
async function addWallet({ ctx }: Scratch) {
  const [admin] = await ctx.db.select().from(users);
  const actor = { userId: found(admin, "admin").id, role: "app" as const };
  const [wallet] = await transaction(ctx, (tx) =>
    createWallets(tx, actor, [{ reference: "busy", currency: "USD", mode: "live" }]),
  );
  const credit = {
    id: found(wallet, "wallet").id,
    amount: OPENING_BALANCE,
    reason: "bench",
    idempotencyKey: "opening",
  };
  await transaction(ctx, (tx) => requestCredit(tx, actor, credit));
  const { key } = await transaction(ctx, (tx) =>
    createKey(tx, { ...actor, role: "admin" }, { name: "bench", role: "app" }),
  );
  return { walletId: credit.id, key };
}

const debitsOf = ({ walletId, key }: { walletId: string; key: string }, count: number) =>
  Array.from({ length: count }, () =>
    postRequest(
      `/api/v1/wallets/${walletId}/debits`,
      { authorization: `Bearer ${key}`, "content-type": "application/json", "idempotency-key": randomUUID() },
      JSON.stringify({ amount: PRICE, reason: "SMS", usageReference: randomUUID() }),
    ),
  );

async function checkBooks({ sql }: Scratch, count: number): Promise<void> {
  const used = toMicros(PRICE) * BigInt(count);
  const [books] = await sql`
    select balance, (select count(*)::int from wallet_entries where kind = 'debit') as entries,
      (select sum(amount) from transfers where kind = 'usage') as used
    from wallets`;
  assert.deepEqual(
    { ...books },
    { balance: toDecimal(toMicros(OPENING_BALANCE) - used, 6), entries: count, used: toDecimal(used, 6) },
  );
}

function measure(bench: Bench, start: (scratch: Scratch) => Promise<unknown>, share = 1) {
  return withScratch(bench, async (scratch) => {
    const wallet = await addWallet(scratch);
    await start(scratch);
    const [warmUp, count] = [bench.sized(WARM_UP_DEBITS * share), bench.sized(DEBITS * share)];
    await sendAll(scratch.port, debitsOf(wallet, warmUp));
    const { seconds, latenciesMs } = await sendAll(scratch.port, debitsOf(wallet, count));
    await checkBooks(scratch, warmUp + count);
    return { perSecond: count / seconds, p99Ms: percentile(latenciesMs, 0.99) };
  });
}

export async function run(bench: Bench): Promise<void> {
  // The baselines get a quarter of the debits, which keeps their tables smaller and the run short.
  const baseline = (LOCKING: string) => () =>
    measure(bench, (scratch) => startBaseline(scratch, "debits", { LOCKING }), 0.25);
  const results = await inRounds(bench, {
    Quittance: () => measure(bench, (scratch) => scratch.startServer()),
    "a locking transaction per debit": baseline("transaction"),
    "the same as one SQL statement": baseline("statement"),
  });
  const column = (name: "perSecond" | "p99Ms") =>
    Object.fromEntries(Object.entries(results).map(([side, rounds]) => [side, rounds.map((round) => round[name])]));
  report("Debits a second on one wallet, 64 connections", column("perSecond"));
  report("Their latency at the 99th percentile, ms", column("p99Ms"));
}
