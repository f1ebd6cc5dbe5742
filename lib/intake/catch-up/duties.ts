import { missedNotifications } from "@/db/schema/outbox";
import { SECOND_MS } from "@/lib/kernel/durations";
import { hasCome, type Duty } from "@/lib/kernel/duty";
import { MISSED_DUTY } from "@/lib/registers/outbox/missed";
import { advanceBackfills, BACKFILL_DUTY } from "./backfill";
import { tellMissed } from "./tell-missed";

export const catchUpDuties: Duty[] = [
  { name: BACKFILL_DUTY, everyMs: 2 * SECOND_MS, rests: {}, run: advanceBackfills },
  {
    name: MISSED_DUTY,
    everyMs: 10 * SECOND_MS,
    rests: { unless: (ctx) => hasCome(ctx, missedNotifications.dueAt) },
    run: tellMissed,
  },
];
