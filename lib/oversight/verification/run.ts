import { setTimeout as sleep } from "node:timers/promises";
import { and, eq, sql } from "drizzle-orm";
import { isOutage } from "@/db/errors";
import { verifications, type CheckResult, type Scope, type Verification } from "@/db/schema/verifications";
import { hasDueNotifications } from "@/lib/intake/inbox/duties";
import { transaction, type Context, type Transaction } from "@/lib/kernel/context";
import { errorMessage } from "@/lib/kernel/log";
import { found } from "@/lib/kernel/refusal";
import { excerpt } from "@/lib/kernel/text";
import { healExceptions, raiseExceptions } from "@/lib/registers/exceptions/raise";
import { changedKeys, searchPages } from "./changes";
import { CHECKS } from "./checks";
import { ROWS_PER_STEP, type Stretch } from "./contract/check";
import { restartIfRestored, STAMP, startVerification } from "./start";

const MAX_FINDINGS_KEPT = 100;
const MAX_FINDINGS_NAMED = 5;
/** While notifications wait to be booked, a verification rests this many times as long as its last step took. */
const REST_FACTOR = 3;

export async function readVerification(ctx: Context, id: string): Promise<Verification> {
  const [run] = await ctx.db.select().from(verifications).where(eq(verifications.id, id));
  return found(run, "verification");
}

async function tellOwner(tx: Transaction, { name, failed, findings }: CheckResult): Promise<void> {
  const key = `verification:${name}`;
  if (failed === 0) return healExceptions(tx, [{ key, because: "A later verification passed this check." }]);
  const named = findings.slice(0, MAX_FINDINGS_NAMED).map(({ record, fault }) => `${record}: ${fault}`);
  const fault = `This does not hold: ${CHECKS[name]?.claim}`;
  const cause = [fault, ...named, ...(failed > named.length ? [`And ${failed - named.length} more.`] : [])].join(" ");
  await raiseExceptions(tx, [{ key, kind: "verification_failed", fault, cause, link: "/proof" }]);
}

async function takeStep(snapshot: Context, run: Verification, { name, ofChanges }: CheckResult): Promise<Stretch> {
  const check = found(CHECKS[name], "check");
  if (!ofChanges || !check.kind) return check.step(snapshot, run.cursor);
  const limit = check.kind === "day" ? 1 : ROWS_PER_STEP;
  const keys = await changedKeys(snapshot, run, check.kind, limit);
  if (keys.length === 0) return { checked: 0, findings: [] };
  return { ...(await check.step(snapshot, null, keys)), next: keys[limit - 1] };
}

/** A check that cannot go on has failed. Otherwise its run would never end, and nobody would be told. */
async function checkStretch(ctx: Context, run: Verification, current: CheckResult): Promise<Stretch> {
  try {
    return await transaction(ctx, async (snapshot) => {
      // Compiling a long query takes longer than running it on one step's rows.
      await snapshot.db.execute(sql`set transaction isolation level repeatable read, read only; set local jit = off`);
      return takeStep(snapshot, run, current);
    });
  } catch (error) {
    if (isOutage(error)) throw error;
    const record = run.cursor === null ? "The first records" : `The records after ${run.cursor}`;
    const fault = `They could not be checked: ${excerpt(errorMessage(error))}`;
    return { checked: 0, findings: [{ record, link: "/proof", fault }] };
  }
}

/** Says whether the step was this process's to take. If another took it meanwhile, that one's result stands. */
async function saveStep(tx: Transaction, run: Verification, values: Partial<Verification>): Promise<boolean> {
  const taken = await tx.db
    .update(verifications)
    .set({ ...values, ...STAMP, steps: run.steps + 1 })
    .where(and(eq(verifications.id, run.id), eq(verifications.steps, run.steps)))
    .returning({ id: verifications.id });
  return taken.length > 0;
}

const searchOn = (ctx: Context, run: Verification, cursor: string) =>
  transaction(ctx, async (tx) => {
    await tx.db.execute(sql`set local jit = off`);
    // Taken first, so that no two processes note the same keys at once.
    if (!(await saveStep(tx, run, {}))) return;
    const searchCursor = await searchPages(tx, run, cursor);
    await tx.db.update(verifications).set({ searchCursor }).where(eq(verifications.id, run.id));
  });

async function checkOn(ctx: Context, run: Verification): Promise<void> {
  const current = run.results.find(({ done }) => !done);
  if (!current) return;
  const stretch = await checkStretch(ctx, run, current);
  const result = {
    ...current,
    done: stretch.next === undefined,
    checked: current.checked + stretch.checked,
    failed: current.failed + stretch.findings.length,
    findings: [...current.findings, ...stretch.findings].slice(0, MAX_FINDINGS_KEPT),
  };
  const results = run.results.map((each) => (each === current ? result : each));
  await transaction(ctx, async (tx) => {
    const finishedAt = results.every(({ done }) => done) ? tx.now() : null;
    const isTaken = await saveStep(tx, run, { results, cursor: stretch.next ?? null, finishedAt });
    if (isTaken && result.done) await tellOwner(tx, result);
  });
}

async function isBookingBusy(ctx: Context): Promise<boolean> {
  const [row] = await ctx.db.execute<{ busy: boolean | null }>(sql`select ${hasDueNotifications(ctx)} as busy`);
  return row?.busy === true;
}

/** Takes a verification one step on. */
export async function advanceVerification(ctx: Context, run: Verification, { rests = true } = {}): Promise<void> {
  if (await restartIfRestored(ctx, run)) return;
  const began = performance.now();
  await (run.searchCursor ? searchOn(ctx, run, run.searchCursor) : checkOn(ctx, run));
  const tookMs = performance.now() - began;
  if (rests && (await isBookingBusy(ctx))) await sleep(tookMs * REST_FACTOR);
}

/** Runs a verification to its end. Where there is no live traffic to spare, it need not rest. */
export async function verify(
  ctx: Context,
  onStep?: (run: Verification) => void,
  { rests = true, scope }: { rests?: boolean; scope?: Scope } = {},
): Promise<Verification> {
  let run = await startVerification(ctx, scope);
  while (!run.finishedAt) {
    onStep?.(run);
    await advanceVerification(ctx, run, { rests });
    run = await readVerification(ctx, run.id);
  }
  return run;
}
