import { matchLines } from "@/lib/finance/bank-matching/match";
import { MATCH_LINES } from "@/lib/finance/bank-matching/queue";
import { FINISH_STATEMENTS } from "@/lib/finance/bank-matching/save";
import { MINUTE_MS, SECOND_MS } from "@/lib/kernel/durations";
import { wake, type Duty } from "@/lib/kernel/duty";
import { finishStatement } from "./approval";
import { HAS_UNREAD, READ_STATEMENTS, readNextStatement } from "./read-file";
import { WATCH_ACCOUNTS, watchAccounts } from "./watch";

export const bankDuties: Duty[] = [
  { name: READ_STATEMENTS, everyMs: 5 * SECOND_MS, rests: { unless: () => HAS_UNREAD }, run: readNextStatement },
  { name: MATCH_LINES, everyMs: 3 * SECOND_MS, rests: {}, run: matchLines },
  {
    name: FINISH_STATEMENTS,
    everyMs: 5 * SECOND_MS,
    rests: {},
    async run(ctx) {
      const finished = await finishStatement(ctx);
      if (finished) wake(ctx, WATCH_ACCOUNTS);
      return finished;
    },
  },
  { name: WATCH_ACCOUNTS, everyMs: MINUTE_MS, rests: {}, run: watchAccounts },
];
