import { SECOND_MS } from "@/lib/kernel/durations";
import type { Duty } from "@/lib/kernel/duty";
import { keepTime } from "@/lib/oversight/clock/keep";
import { findStalls } from "./progress";
import { endStuckSessions } from "./stuck-sessions";

/** Any process may be the only one that still runs. */
const ofEveryProcess: Duty[] = [
  { name: "keep time", everyMs: 2 * SECOND_MS, run: keepTime },
  { name: "end stuck sessions", everyMs: 2 * SECOND_MS, run: (ctx) => endStuckSessions(ctx).then(() => false) },
];

export const monitoringDuties: Duty[] = [
  ...ofEveryProcess,
  ...ofEveryProcess.map((duty) => ({ ...duty, watches: true })),
  { name: "watch progress", everyMs: 5 * SECOND_MS, watches: true, run: (ctx) => findStalls(ctx).then(() => false) },
];
