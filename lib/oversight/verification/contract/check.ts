import { sql, type SQL } from "drizzle-orm";
import type { Finding } from "@/db/schema/verifications";
import type { Context } from "@/lib/kernel/context";

export interface Stretch {
  checked: number;
  findings: Finding[];
  /** Absent when the check is complete. */
  next?: string;
}

export interface Check {
  /** What holds if it passes. */
  claim: string;
  /** Checks the next few records, all in one snapshot. */
  step(snapshot: Context, cursor: string | null): Promise<Stretch>;
}

/** Small enough that a step holds neither its snapshot nor the event loop for long. */
export const ROWS_PER_STEP = 250;
export const BEFORE_ANY_ID = "00000000-0000-0000-0000-000000000000";

export type Judged = { cursor: string; record: string; link: string; fault: string | null };

export const stretchOf = (rows: Judged[]): Stretch => ({
  checked: rows.length,
  findings: rows.flatMap(({ record, link, fault }) => (fault ? [{ record, link, fault }] : [])),
  next: rows.length < ROWS_PER_STEP ? undefined : rows.at(-1)?.cursor,
});

/** A check that is one query, which gives `Judged` rows in order from after the cursor. */
export const queryCheck = (claim: string, query: (cursor: string | null) => SQL): Check => ({
  claim,
  step: async ({ db }, cursor) => stretchOf(await db.execute<Judged>(sql`${query(cursor)} limit ${ROWS_PER_STEP}`)),
});

export const SIGNED_AMOUNT = sql.raw("case when reversal then -amount else amount end");
