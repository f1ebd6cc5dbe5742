// One try at resolving a top-up: look it up, send it only if it is not there, and cancel it if it failed.
// Any number of workers may do this at once, and each may die at any line: the key makes every call repeatable.
import { and, desc, eq, gt, isNotNull, lt } from "drizzle-orm";
import { isAnyOf } from "@/db/bulk";
import { payments } from "@/db/schema/payments";
import type { Source } from "@/db/schema/sources";
import { topUps, type TopUp } from "@/db/schema/wallets-top-ups";
import { creditWaitingPayments } from "@/lib/books/booking/waiting-payments";
import { isHistory } from "@/lib/books/payments/change";
import { changeTopUp } from "@/lib/books/wallets/lock-top-ups";
import { processorOf } from "@/lib/books/wallets/top-ups/processors";
import { addStep, decline, isOpen, raiseRefusal, update, verify, withdraw } from "@/lib/books/wallets/top-ups/state";
import { asUuid } from "@/lib/books/wallets/top-ups/uuid";
import { submitRecords } from "@/lib/intake/inbox/submit";
import type { Context } from "@/lib/kernel/context";
import { DAY_MS, HOUR_MS, later } from "@/lib/kernel/durations";
import { errorMessage } from "@/lib/kernel/log";
import {
  KeyRefused,
  RateLimited,
  type Charge,
  type Decline,
  type ProcessorCalls,
} from "@/lib/providers/contract/processor";
import { keyExpired, scheduleNextTry } from "./schedule";

/** How far our clock may be from the processor's. */
const CLOCK_MARGIN_MS = HOUR_MS;
const MAX_LOOK_BACK_MS = 30 * DAY_MS;
const UNEXPLAINED: Decline = { code: "canceled", reason: "The charge failed or was canceled.", permanent: false };

interface Try {
  ctx: Context;
  topUp: TopUp;
  source: Source;
  calls: ProcessorCalls;
  keyLifeMs: number;
}

/** Before the first call, the lookup reaches back to the last top-up that this database sent. */
async function lookBackTo({ ctx, topUp }: Try): Promise<Date> {
  if (topUp.sends > 0) return later(topUp.openedAt, -CLOCK_MARGIN_MS);
  const [previous] = await ctx.db
    .select({ openedAt: topUps.openedAt })
    .from(topUps)
    .where(and(eq(topUps.walletId, topUp.walletId), lt(topUps.id, topUp.id), gt(topUps.sends, 0)))
    .orderBy(desc(topUps.id))
    .limit(1);
  const earliest = later(topUp.openedAt, -MAX_LOOK_BACK_MS);
  return later(previous && previous.openedAt > earliest ? previous.openedAt : earliest, -CLOCK_MARGIN_MS);
}

/** Earlier top-ups that were charged but not credited, as after restoring an older backup. */
async function forgottenAmong({ ctx, source }: Try, charges: Charge[]): Promise<Charge[]> {
  const paying = charges.filter(
    ({ key, state, createdAt }) =>
      asUuid(key) && (state === "succeeded" || state === "processing") && !isHistory(source, createdAt),
  );
  if (paying.length === 0) return [];
  const keys = paying.map(({ key }) => key);
  const credited = await ctx.db
    .select({ id: topUps.id })
    .from(topUps)
    .where(and(isAnyOf(topUps.id, keys), isNotNull(topUps.credited)));
  // Money that is booked has been credited or has raised an exception, so waiting for it would never end.
  const ids = paying.map(({ externalId }) => externalId);
  const booked = await ctx.db
    .select({ id: payments.externalId })
    .from(payments)
    .where(and(isAnyOf(payments.externalId, ids), eq(payments.sourceId, source.id), gt(payments.received, 0n)));
  const accountedFor = new Set([...credited, ...booked].map(({ id }) => id));
  return paying.filter(({ key, externalId }) => !accountedFor.has(key) && !accountedFor.has(externalId));
}

/** Records what the processor holds. Its money is credited by the inbox, never here. */
function hear({ ctx, topUp, source }: Try, charge: Charge, kind: "lookup" | "reply" | "cancel"): Promise<TopUp> {
  return changeTopUp(ctx, topUp, async (locked, current, tx) => {
    addStep(locked, current, kind, `Charge ${charge.externalId}: ${charge.state}.`);
    if (isOpen(current)) {
      update(locked, current, { externalId: charge.externalId });
      if (charge.state === "canceled") decline(locked, current, charge.decline ?? UNEXPLAINED);
      else if (charge.state !== "failed") verify(locked, current);
    }
    await submitRecords(tx, source, "lookup", [charge.official]);
    return current;
  });
}

function awaitForgotten({ ctx, topUp, source }: Try, forgotten: Charge[]): Promise<void> {
  return changeTopUp(ctx, topUp, async (locked, current, tx) => {
    const ids = forgotten.map(({ externalId }) => externalId).join(", ");
    const detail = `The processor has an earlier top-up for this wallet that is not credited yet (${ids}). This one waits for its money.`;
    addStep(locked, current, "lookup", detail);
    const records = forgotten.map(({ official }) => official);
    await submitRecords(tx, source, "lookup", records);
  });
}

/** Follows a lookup that found nothing. Commits that the processor is about to be called, and then asks it to charge. */
async function send(attempt: Try): Promise<Charge | undefined> {
  const { ctx, topUp, calls, keyLifeMs } = attempt;
  const cleared = await changeTopUp(ctx, topUp, (locked, current) => {
    addStep(locked, current, "lookup", "The processor has no charge under this key.");
    if (current.status !== "pending" || current.externalId !== null) return undefined;
    if (keyExpired(current, keyLifeMs, locked.now)) {
      withdraw(locked, current, "it waited too long.");
      return undefined;
    }
    if (locked.topUpsStopped) return undefined;
    // However long the lookups were failing, a lost answer to this call is looked for soon.
    update(locked, current, { sends: current.sends + 1, tries: current.sends });
    addStep(
      locked,
      current,
      "call",
      current.sends === 1 ? "Sent to the processor." : "Sent again, under the same key.",
    );
    return current;
  });
  if (!cleared) return undefined;
  const reply = await calls.charge(cleared);
  if (!("refused" in reply)) return reply;
  await changeTopUp(ctx, topUp, (locked, current) => {
    if (current.status === "pending" && current.externalId === null) decline(locked, current, reply.refused);
  });
  return undefined;
}

async function resolve(attempt: Try): Promise<void> {
  const { ctx, topUp, calls } = attempt;
  const charges = await calls.lookUp(topUp, await lookBackTo(attempt));
  const own = charges.filter(({ key }) => key === topUp.id);
  let charge = own.find(({ state }) => state === "succeeded") ?? own[0];
  const wasFound = charge !== undefined;
  if (!charge) {
    // A wallet that was made again after a restore may not have been given its earlier top-ups yet.
    if (topUp.sends === 0 && charges.length > 0) while (await creditWaitingPayments(ctx));
    const forgotten = topUp.sends === 0 ? await forgottenAmong(attempt, charges) : [];
    if (forgotten.length > 0) return awaitForgotten(attempt, forgotten);
    charge = await send(attempt);
    if (!charge) return;
  }

  const current = await hear(attempt, charge, wasFound ? "lookup" : "reply");
  // The customer could still complete a failed charge, so it is canceled before another top-up may open.
  if (isOpen(current) && (charge.state === "failed" || (charge.state === "processing" && topUp.failing))) {
    const ended = await calls.cancel(current, charge);
    await hear(attempt, { ...ended, decline: charge.decline ?? ended.decline }, "cancel");
  }
}

/** Makes network calls, so never call it in a transaction. */
export async function advanceTopUp(ctx: Context, topUp: TopUp): Promise<{ wasRateLimited: boolean }> {
  const { processor, source, connect } = await processorOf(ctx, topUp);
  const { keyLifeMs } = processor;
  let failure: string | undefined;
  let keyRefused = false;
  let wasRateLimited = false;
  try {
    await resolve({ ctx, topUp, source, keyLifeMs, calls: connect() });
  } catch (error) {
    failure = errorMessage(error);
    keyRefused = error instanceof KeyRefused;
    wasRateLimited = error instanceof RateLimited;
  }
  await changeTopUp(ctx, topUp, (locked, current) => {
    if (failure !== undefined) addStep(locked, current, "no_answer", failure);
    if (failure !== undefined && keyRefused) raiseRefusal(locked, current, failure);
    if (isOpen(current))
      scheduleNextTry(locked, current, { keyLifeMs, failure, newsCame: current.failing !== topUp.failing });
  });
  return { wasRateLimited };
}
