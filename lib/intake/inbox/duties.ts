import { MINUTE_MS, SECOND_MS } from "@/lib/kernel/durations";
import type { Duty } from "@/lib/kernel/duty";
import { workOffCaseBacklog } from "./case-backlog";
import { processInbox } from "./process";
import { PROCESS_INBOX } from "./store";
import { foldInboxTotals } from "./totals";

export const inboxDuties: Duty[] = [
  { name: PROCESS_INBOX, everyMs: SECOND_MS / 2, run: processInbox },
  { name: "fold inbox totals", everyMs: MINUTE_MS / 2, run: foldInboxTotals },
  { name: "list earlier refunds and disputes", everyMs: 10 * MINUTE_MS, run: workOffCaseBacklog },
];
