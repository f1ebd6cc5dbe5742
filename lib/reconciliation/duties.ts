import { HOUR_MS, MINUTE_MS, SECOND_MS } from "@/lib/durations";
import type { Duty } from "@/lib/worker/duty";
import { SUBMIT_BOOKINGS, submitBookings } from "./bookings";
import { dropAbandonedStaging } from "./compare/staging";
import { APPLY_GAPS, submitAppliedGaps } from "./gaps/apply";
import { forgetClosedRecords } from "./gaps/forget";
import { recheckGaps } from "./gaps/recheck";
import { lookUpAwaitedPayments } from "./lookups";
import { FOLLOW_UP_OUTAGES, followUpOutages } from "./outages/follow-up";
import { beatForIntake, watchRejections } from "./outages/notice";
import { carryOutNext } from "./runs/carry-out";
import { RUN_DUTIES } from "./runs/start";
import { scheduleDailyRuns } from "./schedule";

const reconcile = (origin: "file" | "pull"): Duty => ({
  name: RUN_DUTIES[origin],
  everyMs: 5 * SECOND_MS,
  run: (ctx, signal) => carryOutNext(ctx, origin, signal),
});

export const reconciliationDuties: Duty[] = [
  reconcile("file"),
  // Two at a time, so that one source's long import does not hold up another's outage.
  reconcile("pull"),
  reconcile("pull"),
  { name: "recheck gaps", everyMs: 2 * SECOND_MS, run: recheckGaps },
  { name: "forget closed gaps' records", everyMs: MINUTE_MS, run: forgetClosedRecords },
  { name: APPLY_GAPS, everyMs: MINUTE_MS / 2, run: (ctx) => submitAppliedGaps(ctx) },
  { name: SUBMIT_BOOKINGS, everyMs: MINUTE_MS / 2, run: (ctx) => submitBookings(ctx) },
  { name: "schedule reconciliations", everyMs: MINUTE_MS, run: scheduleDailyRuns },
  { name: "look up awaited payments", everyMs: MINUTE_MS / 2, run: lookUpAwaitedPayments },
  { name: "beat for intake", everyMs: MINUTE_MS / 2, watches: true, run: beatForIntake },
  {
    name: FOLLOW_UP_OUTAGES,
    everyMs: MINUTE_MS / 2,
    async run(ctx) {
      await watchRejections(ctx);
      await followUpOutages(ctx);
      return false;
    },
  },
  { name: "drop abandoned staging", everyMs: HOUR_MS, run: (ctx) => dropAbandonedStaging(ctx).then(() => false) },
];
