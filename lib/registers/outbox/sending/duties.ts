import { ENDPOINT_KINDS } from "@/db/schema/outbox";
import type { Duty } from "@/lib/kernel/duty";
import { OUTBOX_DUTY } from "../store";
import { POLL_MS, sendDue } from "./send-due";

export const outboxDuties: Duty[] = [
  {
    name: OUTBOX_DUTY,
    everyMs: POLL_MS,
    run: (ctx, signal) => sendDue(ctx, ENDPOINT_KINDS, signal).then(() => false),
  },
];
