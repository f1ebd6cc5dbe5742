import { sql } from "drizzle-orm";
import { notifications } from "@/db/schema/inbox";
import type { Context } from "@/lib/kernel/context";
import { MINUTE_MS, SECOND_MS } from "@/lib/kernel/durations";
import { hasCome, type Duty } from "@/lib/kernel/duty";
import { workOffCaseBacklog } from "./case-backlog";
import { processInbox } from "./process";
import { PROCESS_INBOX } from "./store";
import { foldInboxTotals } from "./totals";

/** Those that are leased count too, since a lease may run out. */
export const hasDueNotifications = (ctx: Context) =>
  sql`${hasCome(ctx, notifications.dueAt, sql`background = false`)} or ${hasCome(ctx, notifications.dueAt, sql`background = true`)}`;

export const inboxDuties: Duty[] = [
  { name: PROCESS_INBOX, everyMs: SECOND_MS / 2, rests: { unless: hasDueNotifications }, run: processInbox },
  { name: "fold inbox totals", everyMs: MINUTE_MS / 2, rests: {}, run: foldInboxTotals },
  { name: "list earlier refunds and disputes", everyMs: 10 * MINUTE_MS, run: workOffCaseBacklog },
];
