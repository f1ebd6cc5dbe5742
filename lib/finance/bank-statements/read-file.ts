// The duty that reads an uploaded file. It is one transaction, so a file is taken whole or not at all.
import { and, desc, eq, isNull, sql } from "drizzle-orm";
import type { BankMapping } from "@/db/formats/bank";
import { lockNames } from "@/db/locks";
import { bankAccounts, bankStatements, type BankStatement } from "@/db/schema/bank";
import { withBankFile, type BankFile } from "@/lib/finance/bank-files/read";
import type { Known } from "@/lib/finance/bank-files/table";
import { MATCH_LINES } from "@/lib/finance/bank-matching/queue";
import { FINISH_STATEMENTS } from "@/lib/finance/bank-matching/save";
import { transaction, type Context, type Transaction } from "@/lib/kernel/context";
import { MINUTE_MS } from "@/lib/kernel/durations";
import { wake } from "@/lib/kernel/duty";
import { Unreadable } from "@/lib/kernel/tables/unreadable";
import { excerpt, shortHash } from "@/lib/kernel/text";
import { readFile } from "@/lib/registers/files/read";
import { periodsAround, reviewOmissions } from "./omissions";
import { stage, type Staged } from "./stage";
import { storePeriod } from "./store";

export const READ_STATEMENTS = "read bank statements";
const MAX_TRIES = 3;
const READING = "bank reading";
/** After this many new lines, the planner's figures are too old for matching them. */
const ANALYZE_FROM_LINES = 5000;

/** Files are read one at a time, and none is discarded meanwhile, so each sees all the lines that stand. */
export const lockReading = (tx: Transaction): Promise<void> => lockNames(tx.db, [READING]);

const isUnread = and(sql`${bankStatements.status} = 'running'`, isNull(bankStatements.lines));
export const HAS_UNREAD = sql`exists (select from ${bankStatements} where ${isUnread})`;

export async function knownFor(ctx: Context, mapping: BankMapping): Promise<Known> {
  const { layout, status, format, id } = bankStatements;
  const earlier = await ctx.db
    .selectDistinctOn([layout], { layout, mapping: bankStatements.mapping })
    .from(bankStatements)
    .where(and(eq(status, "done"), eq(format, "table")))
    .orderBy(layout, desc(id));
  const remembered = new Map(earlier.map((row) => [row.layout ?? "", row.mapping]));
  return { mapping, remembered, accounts: await ctx.db.select().from(bankAccounts) };
}

function warningsOf(
  { guessedEncoding }: BankFile,
  { beyondAscii, undecodable, periods }: Staged,
  { unlisted, batched }: { unlisted: number; batched: number },
): string[] {
  const isGuess = guessedEncoding !== undefined && guessedEncoding !== "UTF-8" && beyondAscii;
  return [
    unlisted > 0 &&
      `Other statements have ${unlisted} ${unlisted === 1 ? "line" : "lines"} on its days that it does not list. One of them may be wrong, or incomplete.`,
    batched > 0 &&
      `An earlier statement divides a batch otherwise, so its lines stand for ${batched} of this one's. To have these instead, discard both and upload this one first.`,
    (undecodable || isGuess) &&
      `The file does not show its encoding${isGuess ? `, and was read as ${guessedEncoding}` : ""}. If names look wrong, discard it and upload it again with the right one.`,
    periods.some(({ closing }) => closing === null) &&
      "The file has no balance to check its lines against, so a missing line would not be noticed.",
  ].flatMap((warning) => warning || []);
}

async function takeIn(tx: Transaction, { id, fileId, mapping }: BankStatement, signal: AbortSignal): Promise<number> {
  async function* open() {
    for await (const chunk of readFile(tx, fileId)) {
      signal.throwIfAborted();
      yield chunk;
    }
  }
  return withBankFile(open, await knownFor(tx, mapping), async (file) => {
    const staged = await stage(tx, file.batches);
    const { format, mapping } = file;
    // Other columns give other texts, and so other fingerprints.
    const spelling = format === "table" ? shortHash(file.layout + JSON.stringify(mapping.columns)) : file.layout;
    let [added, batched] = [0, 0];
    for (const period of staged.periods) {
      const stored = await storePeriod(tx, id, spelling, period);
      added += stored.added;
      batched += stored.batched;
    }
    const omissions = await reviewOmissions(tx, await periodsAround(tx, id));
    const unlisted = omissions.reduce((sum, { statementId, lines }) => sum + (statementId === id ? lines : 0), 0);
    const warning = warningsOf(file, staged, { unlisted, batched }).join(" ") || null;
    await tx.db
      .update(bankStatements)
      .set({ format, layout: file.layout, mapping, lines: staged.lines, added, warning })
      .where(eq(bankStatements.id, id));
    return added;
  });
}

/** Runs `work` on the oldest unread statement, unless another worker is reading. */
function withNext<T>(
  ctx: Context,
  work: (tx: Transaction, statement: BankStatement) => Promise<T>,
): Promise<T | undefined> {
  return transaction(
    ctx,
    async (tx) => {
      const [lock] = await tx.db.execute<{ taken: boolean }>(
        sql`select pg_try_advisory_xact_lock(hashtextextended(${READING}, 0)) as taken`,
      );
      const [statement] = lock?.taken
        ? await tx.db.select().from(bankStatements).where(isUnread).orderBy(bankStatements.id).limit(1)
        : [];
      return statement && work(tx, statement);
    },
    { statementLimitMs: 5 * MINUTE_MS },
  );
}

export async function readNextStatement(ctx: Context, signal: AbortSignal): Promise<boolean> {
  if ((await ctx.db.$count(bankStatements, isUnread)) === 0) return false;
  const change = (scope: Context, id: string, values: Partial<BankStatement>) =>
    scope.db
      .update(bankStatements)
      .set(values)
      .where(and(eq(bankStatements.id, id), isUnread));
  // The count is committed first, so that a file which kills its worker is given up in the end.
  const next = await withNext(ctx, async (tx, statement) => {
    const error = `Reading it failed ${MAX_TRIES} times. The log has the cause.`;
    await change(
      tx,
      statement.id,
      statement.tries < MAX_TRIES ? { tries: statement.tries + 1 } : { status: "failed", error },
    );
    return statement;
  });
  if (!next || next.tries >= MAX_TRIES) return next !== undefined;
  try {
    const added = await withNext(ctx, async (tx, statement) =>
      statement.id === next.id ? takeIn(tx, statement, signal) : 0,
    );
    if ((added ?? 0) >= ANALYZE_FROM_LINES) await ctx.db.execute(sql`analyze bank_lines`);
    wake(ctx, MATCH_LINES);
    wake(ctx, FINISH_STATEMENTS);
  } catch (error) {
    if (signal.aborted) await change(ctx, next.id, { tries: next.tries });
    else if (error instanceof Unreadable)
      await change(ctx, next.id, {
        status: "failed",
        error: excerpt(error.message, 1000),
        question: error.question ?? null,
      });
    else throw error;
  }
  return !signal.aborted;
}
