import { lt, type SQL } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";
import { z } from "zod";
import { Refusal } from "@/lib/kernel/refusal";
import { id } from "./fields";

export const MAX_PAGE_ROWS = 200;

/** Spread into a list's input. */
export const paging = {
  cursor: z.string().max(500).optional().describe("The `nextCursor` of the page before."),
  limit: z.int().min(1).max(MAX_PAGE_ROWS).default(50),
};

export interface Page<Row> {
  data: Row[];
  nextCursor: string | null;
}

export const pageOf = <Row extends z.ZodType>(row: Row) =>
  z.object({ data: z.array(row), nextCursor: z.string().nullable() });

/** Makes a page of rows that were read with a limit of `limit + 1`. */
export function toPage<Row>(rows: Row[], limit: number, cursorOf: (row: Row) => string): Page<Row> {
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return { data: rows.slice(0, limit), nextCursor: last === undefined ? null : cursorOf(last) };
}

/** All rows as one page, for a list that is short by its nature. */
export const onePage = <Row>(data: Row[]): Page<Row> => ({ data, nextCursor: null });

export function readCursor<T>(cursor: unknown, shape: z.ZodType<T>): T {
  const parsed = shape.safeParse(cursor);
  if (!parsed.success) throw new Refusal(400, "cursor: must be the nextCursor of an earlier page of this list");
  return parsed.data;
}

/** The condition for a list that runs newest first by a time-ordered id. */
export const olderThan = (column: PgColumn, cursor: string | undefined): SQL | undefined =>
  cursor ? lt(column, readCursor(cursor, id)) : undefined;
