import { SECOND_MS } from "@/lib/kernel/durations";
import type { Duty } from "@/lib/kernel/duty";
import { isClockInDoubt, keepTime, LONGEST_UNVOUCHED_MS } from "@/lib/oversight/clock/keep";
import { findStalls, hasDueWork } from "./progress";
import { endStuckSessions, hasStuckSessions } from "./stuck-sessions";

/** Any process may be the only one that still runs. */
const ofEveryProcess: Duty[] = [
  {
    name: "keep time",
    everyMs: 2 * SECOND_MS,
    rests: { unless: isClockInDoubt, atMostMs: LONGEST_UNVOUCHED_MS },
    run: keepTime,
  },
  {
    name: "end stuck sessions",
    everyMs: 2 * SECOND_MS,
    rests: { unless: hasStuckSessions },
    run: (ctx) => endStuckSessions(ctx).then(() => false),
  },
];

export const monitoringDuties: Duty[] = [
  ...ofEveryProcess,
  ...ofEveryProcess.map((duty) => ({ ...duty, watches: true })),
  {
    name: "watch progress",
    everyMs: 5 * SECOND_MS,
    rests: { unless: hasDueWork },
    watches: true,
    run: (ctx) => findStalls(ctx).then(() => false),
  },
];
