import { sql, type SQL } from "drizzle-orm";
import { customType, timestamp, type AnyPgColumn } from "drizzle-orm/pg-core";
import type { ZodType } from "zod";
import { toDecimal, toMicros, type Micros } from "./micros";

export const MODES = ["live", "test"] as const;
export type Mode = (typeof MODES)[number];

export const money = customType<{ data: Micros; driverData: string }>({
  dataType: () => "numeric(30, 6)",
  toDriver: (amount) => toDecimal(amount),
  fromDriver: toMicros,
});

export const bytes = customType<{ data: Buffer }>({ dataType: () => "bytea" });

/** JSON that is parsed on each read, for a format with values that JSON cannot hold, such as dates. */
export const parsedJson = <Value>(format: ZodType<Value>) =>
  customType<{ data: Value; driverData: unknown }>({
    dataType: () => "json",
    toDriver: (value) => JSON.stringify(value),
    fromDriver: (stored) => format.parse(stored),
  })();

/** Text that sorts by bytes: its indexes are quicker, and serve prefix searches too. */
export const keyText = customType<{ data: string }>({ dataType: () => 'text collate "C"' });

/** Every instant comes from the context's clock, so milliseconds lose nothing and tests can move time. */
export const instant = () => timestamp({ withTimezone: true });

/** For a check constraint that limits a column to a list of words. */
export const oneOf = (column: AnyPgColumn, words: readonly string[]): SQL =>
  sql`${column} in (${sql.raw(words.map((word) => `'${word}'`).join(", "))})`;
