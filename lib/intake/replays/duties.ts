import { sql } from "drizzle-orm";
import { SECOND_MS } from "@/lib/kernel/durations";
import type { Duty } from "@/lib/kernel/duty";
import { RUN_BULK_REPLAYS, runBulkReplays } from "./run";

export const replayDuties: Duty[] = [
  {
    name: RUN_BULK_REPLAYS,
    everyMs: SECOND_MS,
    rests: { unless: () => sql`exists (select from bulk_replays where finished_at is null)` },
    run: runBulkReplays,
  },
];
