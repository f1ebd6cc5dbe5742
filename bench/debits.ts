// Debits on one busy wallet, over HTTP, against the usual way: lock the wallet's row for each debit.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { toDecimal, toMicros } from "@/db/micros";
import { users } from "@/db/schema/people";
import { createKey } from "@/lib/auth/keys";
import { transaction } from "@/lib/context";
import { found } from "@/lib/refusal";
import { postRequest } from "@/lib/trial/connection";
import type { Trial } from "@/lib/trial/installation";
import { createWallets } from "@/lib/wallets/create";
import { requestCredit } from "@/lib/wallets/credit";
import { inRounds, percentile, report, type Bench } from "./support/bench";
import { sendAll } from "./support/load";
import { startBaseline, withTrial } from "./support/sides";

const DEBITS = 30_000;
const WARM_UP_DEBITS = 5000;
const PRICE = "0.0075";
const OPENING_BALANCE = "1000000";

/** A funded wallet, and the key of the app that debits it. */
async function addWallet({ ctx }: Trial) {
  const [admin] = await ctx.db.select().from(users);
  const actor = { userId: found(admin, "admin").id, role: "app" as const };
  const [wallet] = await createWallets(ctx, actor, [{ reference: "busy", currency: "USD", mode: "live" }]);
  const credit = {
    id: found(wallet, "wallet").id,
    amount: OPENING_BALANCE,
    reason: "bench",
    idempotencyKey: "opening",
  };
  await transaction(ctx, (tx) => requestCredit(tx, actor, credit));
  const { key } = await createKey(ctx, { ...actor, role: "admin" }, { name: "bench", role: "app" });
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

async function checkBooks({ sql }: Trial, count: number): Promise<void> {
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

function measure(bench: Bench, start: (trial: Trial) => Promise<unknown>, share = 1) {
  return withTrial(bench, async (trial) => {
    const wallet = await addWallet(trial);
    await start(trial);
    const [warmUp, count] = [bench.sized(WARM_UP_DEBITS * share), bench.sized(DEBITS * share)];
    await sendAll(trial.port, debitsOf(wallet, warmUp));
    const { seconds, latenciesMs } = await sendAll(trial.port, debitsOf(wallet, count));
    await checkBooks(trial, warmUp + count);
    return { perSecond: count / seconds, p99Ms: percentile(latenciesMs, 0.99) };
  });
}

export async function run(bench: Bench): Promise<void> {
  // The baselines get a quarter of the debits, which keeps their tables smaller and the run short.
  const baseline = (LOCKING: string) => () =>
    measure(bench, (trial) => startBaseline(trial, "debits", { LOCKING }), 0.25);
  const results = await inRounds(bench, {
    Quittance: () => measure(bench, (trial) => trial.startServer()),
    "a locking transaction per debit": baseline("transaction"),
    "the same as one SQL statement": baseline("statement"),
  });
  const column = (name: "perSecond" | "p99Ms") =>
    Object.fromEntries(Object.entries(results).map(([side, rounds]) => [side, rounds.map((round) => round[name])]));
  report("Debits a second on one wallet, 64 connections", column("perSecond"));
  report("Their latency at the 99th percentile, ms", column("p99Ms"));
}
