import { sql, type SQL } from "drizzle-orm";
import type { Transaction } from "@/lib/kernel/context";
import { healExceptions, raiseExceptions, type ExceptionDraft } from "./raise";

/** Selects the keys with this prefix whose cause is not gone. As a range, it can use their index. */
export const standingKeys = (prefix: string): SQL =>
  sql`select key from exceptions where key >= ${prefix} and key < ${`${prefix}~`} and not cause_gone`;

/** For a watch that works out all its exceptions afresh: raises these, and ends every other whose key has the prefix. */
export async function raiseOnly(
  tx: Transaction,
  prefix: string,
  drafts: ExceptionDraft[],
  whyEnded: (key: string) => string,
): Promise<void> {
  const raised = await tx.db.execute<{ key: string }>(standingKeys(prefix));
  const standing = new Set(drafts.map(({ key }) => key));
  await healExceptions(
    tx,
    raised.flatMap(({ key }) => (standing.has(key) ? [] : { key, because: whyEnded(key) })),
  );
  await raiseExceptions(tx, drafts);
}
