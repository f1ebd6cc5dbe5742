import { isLockTimeout, isOutage, isOverdue } from "@/db/errors";
import type { Context } from "@/lib/kernel/context";
import { lockedTooLong } from "@/lib/kernel/past-locks";
import { Refusal } from "@/lib/kernel/refusal";

/** What a caller is told of an error. One that is no refusal is logged, and its cause stays in the log. */
export function refusalFor(ctx: Context, error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  ctx.log.error({ err: error }, "a request failed");
  if (isLockTimeout(error)) return lockedTooLong();
  if (isOverdue(error)) return new Refusal(503, "The database took too long over this. Ask for less, or try again.");
  return isOutage(error)
    ? new Refusal(503, "The database cannot be reached. Try again shortly.")
    : new Refusal(500, "Quittance failed on this request. Its log has the cause.");
}
