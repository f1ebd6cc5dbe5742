import { sql } from "drizzle-orm";
import { reviewOverduePayouts } from "@/lib/books/payouts/review";
import { dropAbandonedStaging } from "@/lib/finance/reconciliation/compare/staging";
import { carryOutNext } from "@/lib/finance/reconciliation/execution/carry-out";
import { APPLY_GAPS, submitAppliedGaps } from "@/lib/finance/reconciliation/gaps/apply";
import { forgetClosedRecords } from "@/lib/finance/reconciliation/gaps/forget";
import { hasLongRounds, recheckGaps } from "@/lib/finance/reconciliation/gaps/recheck";
import { lookUpAwaitedPayments } from "@/lib/finance/reconciliation/lookups";
import { FOLLOW_UP_OUTAGES, followUpOutages } from "@/lib/finance/reconciliation/outages/follow-up";
import { beatForIntake, watchRejections } from "@/lib/finance/reconciliation/outages/notice";
import { READ_BATCHES, readBatches } from "@/lib/finance/reconciliation/runs/batches";
import { SUBMIT_BOOKINGS, submitBookings } from "@/lib/finance/reconciliation/runs/bookings";
import { scheduleDailyRuns } from "@/lib/finance/reconciliation/runs/schedule";
import { RUN_DUTIES } from "@/lib/finance/reconciliation/runs/start";
import { reviewUnclearMovements } from "@/lib/finance/reconciliation/unclear-movements";
import { HOUR_MS, MINUTE_MS, SECOND_MS } from "@/lib/kernel/durations";
import type { Duty } from "@/lib/kernel/duty";

const reconcile = (origin: "file" | "pull"): Duty => ({
  name: RUN_DUTIES[origin],
  everyMs: 5 * SECOND_MS,
  rests: { unless: () => sql`exists (select from reconciliations where status = 'running')` },
  run: (ctx, signal) => carryOutNext(ctx, origin, signal),
});

export const reconciliationDuties: Duty[] = [
  reconcile("file"),
  // Two at a time, so that one source's long import does not hold up another's outage.
  reconcile("pull"),
  reconcile("pull"),
  {
    name: "recheck gaps",
    everyMs: 2 * SECOND_MS,
    rests: { unless: (ctx) => sql`${hasLongRounds(ctx)}::boolean` },
    run: recheckGaps,
  },
  { name: "forget closed gaps' records", everyMs: MINUTE_MS, rests: {}, run: forgetClosedRecords },
  { name: APPLY_GAPS, everyMs: MINUTE_MS / 2, rests: {}, run: (ctx) => submitAppliedGaps(ctx) },
  { name: SUBMIT_BOOKINGS, everyMs: MINUTE_MS / 2, rests: {}, run: (ctx) => submitBookings(ctx) },
  { name: READ_BATCHES, everyMs: MINUTE_MS / 2, rests: {}, run: (ctx, signal) => readBatches(ctx, signal) },
  { name: "review overdue payouts", everyMs: MINUTE_MS / 2, rests: {}, run: reviewOverduePayouts },
  { name: "schedule reconciliations", everyMs: MINUTE_MS, rests: {}, run: scheduleDailyRuns },
  {
    name: "look up awaited payments",
    everyMs: MINUTE_MS / 2,
    rests: { atMostMs: MINUTE_MS },
    run: lookUpAwaitedPayments,
  },
  { name: "beat for intake", everyMs: MINUTE_MS / 2, watches: true, run: beatForIntake },
  {
    name: FOLLOW_UP_OUTAGES,
    everyMs: MINUTE_MS / 2,
    rests: {},
    async run(ctx) {
      await watchRejections(ctx);
      await followUpOutages(ctx);
      return false;
    },
  },
  { name: "drop abandoned staging", everyMs: HOUR_MS, run: (ctx) => dropAbandonedStaging(ctx).then(() => false) },
  { name: "review unclear movements", everyMs: 10 * MINUTE_MS, run: reviewUnclearMovements },
];
