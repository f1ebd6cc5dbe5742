import { min } from "drizzle-orm";
import { users } from "@/db/schema/people";
import type { Context } from "@/lib/kernel/context";
import { DAY_MS, later, SECOND_MS } from "@/lib/kernel/durations";
import type { Duty } from "@/lib/kernel/duty";
import { forgetKeys } from "./changes";
import { advanceVerification } from "./run";
import { latestVerification, startVerification } from "./start";

export const VERIFY = "verify";

/** The first verification is due a day after set-up, and each later one a day after the last began. */
async function verifyDaily(ctx: Context): Promise<boolean> {
  const latest = await latestVerification(ctx);
  if (latest && !latest.finishedAt) {
    await advanceVerification(ctx, latest);
    return true;
  }
  if (latest && (await forgetKeys(ctx, latest))) return true;
  const since = latest?.startedAt ?? (await ctx.db.select({ at: min(users.createdAt) }).from(users))[0]?.at;
  if (!since || later(since, DAY_MS) > ctx.now()) return false;
  await startVerification(ctx, "changes");
  return true;
}

export const verificationDuties: Duty[] = [{ name: VERIFY, everyMs: 15 * SECOND_MS, rests: {}, run: verifyDaily }];
