import { hostname } from "node:os";
import { perProcess, transaction, type Context } from "@/lib/kernel/context";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "@/lib/kernel/durations";
import { healExceptions, raiseExceptions } from "@/lib/registers/exceptions/raise";
import { agree } from "./judge";

export const DATABASE_CLOCK_KEY = "clock/database";

/** By key: the cause that this process last reported, or null if it last reported that all is well. */
const reported = perProcess(() => new Map<string, string | null>());

function spellLead(aheadMs: number): string {
  const ms = Math.abs(aheadMs);
  const [unitMs, unit] =
    ms >= 2 * DAY_MS ? [DAY_MS, "days"] : ms >= 2 * HOUR_MS ? [HOUR_MS, "hours"] : [MINUTE_MS, "min"];
  return `${Math.round(ms / unitMs)} ${unit} ${aheadMs > 0 ? "ahead" : "behind"}`;
}

async function report(ctx: Context, key: string, fault: string, cause: string | null): Promise<void> {
  if (reported(ctx).get(key) === cause) return;
  if (cause) ctx.log.error({ cause }, "a clock is wrong");
  await transaction(ctx, (tx) =>
    cause
      ? raiseExceptions(tx, [{ key, kind: "clock_wrong", fault, cause }])
      : healExceptions(tx, [{ key, because: "The clock is right again." }]),
  );
  reported(ctx).set(key, cause);
}

export async function tellOfClocks(ctx: Context, correctionMs: number): Promise<void> {
  const jumped =
    `The database's clock has jumped, and is ${spellLead(-correctionMs)}. Quittance keeps the time that it had, and dates nothing by that clock. ` +
    "Set the clock right. If it is right now and was wrong before, run `quittance accept-clock` on the server.";
  await report(ctx, DATABASE_CLOCK_KEY, "The database's clock has jumped.", correctionMs === 0 ? null : jumped);

  // A machine that shares the database's clock has nothing to add.
  const [machine, now] = [Date.now(), ctx.now().getTime()];
  const isOff = !agree(machine, now) && !agree(machine, now - correctionMs);
  const differs = `The clock of ${hostname()} is ${spellLead(machine - now)}, compared with the database's. Quittance goes by the database's. Set right whichever is wrong.`;
  await report(ctx, `clock/${hostname()}`, "A server's clock differs from the database's.", isOff ? differs : null);
}
