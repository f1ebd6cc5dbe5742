import { sql } from "drizzle-orm";
import { ENDPOINT_KINDS } from "@/db/schema/outbox";
import type { Duty } from "@/lib/kernel/duty";
import { OUTBOX_DUTY } from "../store";
import { awaitsSender } from "./lease";
import { POLL_MS, sendDue } from "./send-due";

export const outboxDuties: Duty[] = [
  {
    name: OUTBOX_DUTY,
    everyMs: POLL_MS,
    rests: { unless: (ctx) => sql`exists (select from endpoints where ${awaitsSender(ctx.now())})` },
    run: (ctx, signal) => sendDue(ctx, ENDPOINT_KINDS, signal).then(() => false),
  },
];
