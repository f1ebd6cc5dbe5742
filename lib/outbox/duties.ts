import { ENDPOINT_KINDS } from "@/db/schema/outbox";
import type { Duty } from "@/lib/worker/duty";
import { POLL_MS, sendDue } from "./sending/send-due";
import { OUTBOX_DUTY } from "./store";

export const outboxDuties: Duty[] = [
  {
    name: OUTBOX_DUTY,
    everyMs: POLL_MS,
    run: (ctx, signal) => sendDue(ctx, ENDPOINT_KINDS, signal).then(() => false),
  },
];
