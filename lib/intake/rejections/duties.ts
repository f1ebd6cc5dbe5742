import { and, lt, not, sql } from "drizzle-orm";
import { rejections, rejectionTotals } from "@/db/schema/rejections";
import { sources, type Source } from "@/db/schema/sources";
import { spellTime } from "@/lib/kernel/calendar/days";
import { transaction, type Context } from "@/lib/kernel/context";
import { DAY_MS, HOUR_MS, later, SECOND_MS } from "@/lib/kernel/durations";
import type { Duty } from "@/lib/kernel/duty";
import { spellAmount } from "@/lib/kernel/money/amount";
import { noEffects, writeEffects } from "@/lib/registers/effects/effects";
import type { ExceptionDraft } from "@/lib/registers/exceptions/raise";
import { CAP } from "./cap";
import { isAwaitingPerson, readUnbookedClaims, type UnbookedClaims } from "./claims";
import { readIntakeHealth } from "./health";

function spellClaims(claims: UnbookedClaims[]): string {
  if (claims.length === 0) return "";
  const count = claims.reduce((sum, claim) => sum + claim.count, 0);
  const sums = claims.flatMap(({ amount, currency }) => (currency ? spellAmount(amount, currency) : []));
  const worth = sums.length > 0 ? `, for up to ${sums.join(" and ")}` : "";
  return ` Rejected requests that mention money and have not been accepted since: ${count}${worth}.`;
}

async function watchSource(ctx: Context, source: Source): Promise<void> {
  const { provider, rejections, rejecting, repeating, late } = await readIntakeHealth(ctx, source);
  const isInUse = source.archivedAt === null;
  const effects = noEffects();
  function report(name: string, holds: boolean, draft: Omit<ExceptionDraft, "key">, because: string) {
    const key = `${name}:${source.id}`;
    if (holds) effects.raised.push({ key, sourceId: source.id, link: `/rejections?source=${source.slug}`, ...draft });
    else effects.healed.push({ key, because });
  }

  const deadline = rejections.givesUpAt && ` ${provider} gives up on the oldest at ${spellTime(rejections.givesUpAt)}.`;
  const claims = await readUnbookedClaims(ctx, source);
  const fault = "Requests to this source failed verification.";
  const cause = `${rejecting ? "Nothing that this source receives passes verification." : fault}${spellClaims(claims)} The last cause: ${rejections.lastCause}${deadline ?? ""}`;
  report(
    "rejecting",
    (isInUse && rejecting) || claims.length > 0,
    { kind: "source_rejecting", fault, cause, amount: claims[0]?.amount, currency: claims[0]?.currency },
    "Rejections have stopped or were dismissed, and no rejected payment is left out.",
  );
  report(
    "repeating",
    isInUse && repeating,
    {
      kind: "acknowledgements_lost",
      cause: `${provider} keeps sending notifications that were acknowledged. Check that no proxy delays or rewrites the replies.`,
    },
    "The repeats have stopped.",
  );
  report(
    "late",
    isInUse && late,
    {
      kind: "acknowledgements_lost",
      cause: `Notifications arrive minutes after ${provider} first sent them, so its first tries are probably failing.`,
    },
    "Notifications are no longer late.",
  );
  await transaction(ctx, (tx) => writeEffects(tx, effects));
}

async function watchIntake(ctx: Context): Promise<boolean> {
  for (const source of await ctx.db.select().from(sources)) await watchSource(ctx, source);
  return false;
}

async function expireRejections(ctx: Context): Promise<boolean> {
  const oldest = later(ctx.now(), -CAP.days * DAY_MS);
  await ctx.db.delete(rejections).where(and(lt(rejections.receivedAt, oldest), not(isAwaitingPerson)));
  await ctx.db.delete(rejectionTotals).where(lt(rejectionTotals.hour, oldest));
  return false;
}

/** A rejection is raised only after a grace of minutes, which may reach into the next hour. */
const hasRecentRejections = (ctx: Context) => sql`exists (
  select from sources, lateral (
    select from rejection_totals where source_id = sources.id and hour > ${later(ctx.now(), -2 * HOUR_MS)} limit 1
  ) recent)`;

export const rejectionDuties: Duty[] = [
  { name: "watch intake", everyMs: 30 * SECOND_MS, rests: { unless: hasRecentRejections }, run: watchIntake },
  { name: "expire rejections", everyMs: HOUR_MS, run: expireRejections },
];
