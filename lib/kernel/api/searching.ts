// What a list needs for its `q`.
import { z } from "zod";
import { eq, sql, type SQL } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";
import { id } from "./fields";

export const searchText = z.string().trim().max(255);

export const startsWith = (column: PgColumn, text: string): SQL =>
  sql`${column} like ${`${text.replace(/[\\%_]/g, "\\$&")}%`}`;

export const hasId = (column: PgColumn, text: string): SQL | undefined =>
  id.safeParse(text).success ? eq(column, text) : undefined;
