// What a close vouches for, to show before it and to check at it.
import type { Reports } from "@/db/formats/month-reports";
import type { Period } from "@/lib/kernel/calendar/months";
import type { Context } from "@/lib/kernel/context";
import { shortHash } from "@/lib/kernel/text";
import { findBlockers, type StandingBlocker } from "./blockers";
import { workOutReports } from "./reports";

export interface Standing {
  /** Of live money. */
  reports: Reports;
  blockers: StandingBlocker[];
  digest: string;
}

export async function readStanding(ctx: Context, period: Period): Promise<Standing> {
  const reports = await workOutReports(ctx, { ...period, mode: "live" });
  const blockers = await findBlockers(ctx, period, reports);
  return { reports, blockers, digest: shortHash(JSON.stringify([reports, blockers])) };
}
