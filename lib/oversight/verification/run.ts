import { setTimeout as sleep } from "node:timers/promises";
import { and, desc, eq, sql } from "drizzle-orm";
import { isOutage } from "@/db/errors";
import { verifications, type CheckResult, type Verification } from "@/db/schema/verifications";
import { transaction, type Context, type Transaction } from "@/lib/kernel/context";
import { newId } from "@/lib/kernel/ids";
import { errorMessage } from "@/lib/kernel/log";
import { found } from "@/lib/kernel/refusal";
import { excerpt } from "@/lib/kernel/text";
import { healExceptions, raiseExceptions } from "@/lib/registers/exceptions/raise";
import type { Check, Stretch } from "./contract/check";
import { notificationsCheck } from "./inbox-check";
import { allocationsCheck } from "./independent/allocations";
import { balancesCheck, movementsCheck } from "./independent/balances";
import { decisionsCheck } from "./independent/decisions";
import { evidenceCheck } from "./independent/evidence";
import { settlementsCheck } from "./independent/settlements";
import { invoicesCheck, ledgerCheck } from "./ledger-checks";
import { paymentsCheck } from "./payments-check";
import { topUpsCheck, walletEntriesCheck, walletsAccountCheck, walletsCheck } from "./wallet-checks";

export const CHECKS: Record<string, Check> = {
  ledger: ledgerCheck,
  payments: paymentsCheck,
  notifications: notificationsCheck,
  invoices: invoicesCheck,
  wallets: walletsCheck,
  wallet_entries: walletEntriesCheck,
  wallets_account: walletsAccountCheck,
  top_ups: topUpsCheck,
  balances: balancesCheck,
  evidence: evidenceCheck,
  movements: movementsCheck,
  decisions: decisionsCheck,
  allocations: allocationsCheck,
  settlements: settlementsCheck,
};

const MAX_FINDINGS_KEPT = 100;
const MAX_FINDINGS_NAMED = 5;
/** After each step a verification rests this many times as long, which leaves the database to live traffic. */
const REST_FACTOR = 3;

export async function latestVerification(ctx: Context): Promise<Verification | undefined> {
  const [latest] = await ctx.db.select().from(verifications).orderBy(desc(verifications.id)).limit(1);
  return latest;
}

export async function readVerification(ctx: Context, id: string): Promise<Verification> {
  const [run] = await ctx.db.select().from(verifications).where(eq(verifications.id, id));
  return found(run, "verification");
}

/** Starts a verification, or gives the one that is running already. */
export async function startVerification(ctx: Context): Promise<Verification> {
  const startedAt = ctx.now();
  const results = Object.keys(CHECKS).map((name) => ({ name, done: false, checked: 0, failed: 0, findings: [] }));
  const [started] = await ctx.db
    .insert(verifications)
    .values({ id: newId(startedAt), startedAt, steps: 0, results })
    .onConflictDoNothing()
    .returning();
  return started ?? found(await latestVerification(ctx), "verification");
}

async function tellOwner(tx: Transaction, { name, failed, findings }: CheckResult): Promise<void> {
  const key = `verification:${name}`;
  if (failed === 0) return healExceptions(tx, [{ key, because: "A later verification passed this check." }]);
  const named = findings.slice(0, MAX_FINDINGS_NAMED).map(({ record, fault }) => `${record}: ${fault}`);
  const fault = `This does not hold: ${CHECKS[name]?.claim}`;
  const cause = [fault, ...named, ...(failed > named.length ? [`And ${failed - named.length} more.`] : [])].join(" ");
  await raiseExceptions(tx, [{ key, kind: "verification_failed", fault, cause, link: "/proof" }]);
}

/** A check that cannot go on has failed. Otherwise its run would never end, and nobody would be told. */
async function checkStretch(ctx: Context, name: string, cursor: string | null): Promise<Stretch> {
  try {
    return await transaction(ctx, async (snapshot) => {
      await snapshot.db.execute(sql`set transaction isolation level repeatable read, read only`);
      // Compiling a long query takes longer than running it on one step's rows.
      await snapshot.db.execute(sql`set local jit = off`);
      return found(CHECKS[name], "check").step(snapshot, cursor);
    });
  } catch (error) {
    if (isOutage(error)) throw error;
    const record = cursor === null ? "The first records" : `The records after ${cursor}`;
    const fault = `They could not be checked: ${excerpt(errorMessage(error))}`;
    return { checked: 0, findings: [{ record, link: "/proof", fault }] };
  }
}

/** Takes a verification one step on. If another process took the same one meanwhile, that one's result stands. */
export async function advanceVerification(ctx: Context, run: Verification, { rests = true } = {}): Promise<void> {
  const current = run.results.find(({ done }) => !done);
  if (!current) return;
  const began = performance.now();
  const stretch = await checkStretch(ctx, current.name, run.cursor);
  const result = {
    name: current.name,
    done: stretch.next === undefined,
    checked: current.checked + stretch.checked,
    failed: current.failed + stretch.findings.length,
    findings: [...current.findings, ...stretch.findings].slice(0, MAX_FINDINGS_KEPT),
  };
  const results = run.results.map((each) => (each === current ? result : each));
  await transaction(ctx, async (tx) => {
    const finishedAt = results.every(({ done }) => done) ? tx.now() : null;
    const taken = await tx.db
      .update(verifications)
      .set({ results, cursor: stretch.next ?? null, steps: run.steps + 1, finishedAt })
      .where(and(eq(verifications.id, run.id), eq(verifications.steps, run.steps)))
      .returning({ id: verifications.id });
    if (taken.length > 0 && result.done) await tellOwner(tx, result);
  });
  if (rests && stretch.next) await sleep((performance.now() - began) * REST_FACTOR);
}

/** Runs a verification to its end. Where there is no live traffic to spare, it need not rest. */
export async function verify(
  ctx: Context,
  onStep?: (run: Verification) => void,
  { rests = true } = {},
): Promise<Verification> {
  let run = await startVerification(ctx);
  while (!run.finishedAt) {
    onStep?.(run);
    await advanceVerification(ctx, run, { rests });
    run = await readVerification(ctx, run.id);
  }
  return run;
}
