import { MINUTE_MS } from "@/lib/kernel/durations";
import type { Duty } from "@/lib/kernel/duty";
import { dropMarkedBodies } from "./drop-marked";
import { searchBodies } from "./erase";
import { expireBodies } from "./expire";

export const RETENTION_DUTY = "retention";

export const retentionDuties: Duty[] = [
  {
    name: RETENTION_DUTY,
    everyMs: MINUTE_MS,
    rests: {},
    // A search ends before anything is dropped, so that no notification is found, and counted, twice.
    run: async (ctx) => (await searchBodies(ctx)) || (await dropMarkedBodies(ctx)) || expireBodies(ctx),
  },
];
