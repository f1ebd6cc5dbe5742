import { and, isNull, lt, or } from "drizzle-orm";
import { sessions } from "@/db/schema/people";
import { signInChallenges } from "@/db/schema/sign-in";
import type { Context } from "@/lib/kernel/context";
import { HOUR_MS, later, MINUTE_MS } from "@/lib/kernel/durations";
import type { Duty } from "@/lib/kernel/duty";
import { endAccessPastLastDay } from "./last-day";

/** These rows are better-auth's, which goes by the machine's clock. */
async function forgetSignIns(ctx: Context): Promise<boolean> {
  const now = new Date();
  const wasNeverAdmitted = and(isNull(sessions.method), lt(sessions.createdAt, later(now, -HOUR_MS)));
  await ctx.db.delete(sessions).where(or(lt(sessions.expiresAt, now), wasNeverAdmitted));
  await ctx.db.delete(signInChallenges).where(lt(signInChallenges.expiresAt, now));
  return false;
}

export const peopleDuties: Duty[] = [
  { name: "end access", everyMs: MINUTE_MS, run: (ctx) => endAccessPastLastDay(ctx).then(() => false) },
  { name: "forget sign-ins", everyMs: 10 * MINUTE_MS, run: forgetSignIns },
];
