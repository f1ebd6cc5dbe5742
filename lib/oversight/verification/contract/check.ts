import { sql, type SQL, type SQLWrapper } from "drizzle-orm";
import { arrayOf } from "@/db/bulk";
import type { Finding, RecordKind } from "@/db/schema/verifications";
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
  /** What it goes through, if that can be narrowed to what has changed. */
  kind?: RecordKind;
  /** Checks the next few records, or those with the `only` keys, all in one snapshot. */
  step(snapshot: Context, cursor: string | null, only?: string[]): Promise<Stretch>;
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

/** The condition on an id for the records of a step. */
export const inStep = (id: SQLWrapper, cursor: string | null, only?: string[]): SQL =>
  only ? sql`${id} = any(${arrayOf(only, "uuid")})` : sql`${id} > ${cursor ?? BEFORE_ANY_ID}`;

/** A check that is one query, which gives a step's `Judged` rows in order. */
export const queryCheck = (
  claim: string,
  query: (cursor: string | null, only?: string[]) => SQL,
  kind?: RecordKind,
): Check => ({
  claim,
  kind,
  step: async ({ db }, cursor, only) =>
    stretchOf(await db.execute<Judged>(sql`${query(cursor, only)} limit ${ROWS_PER_STEP}`)),
});

export const SIGNED_AMOUNT = sql.raw("case when reversal then -amount else amount end");
