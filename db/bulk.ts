// Set-based writes. Each column travels as one array, so no number of rows runs into the limit on parameters.
import { getTableColumns, sql, type SQL, type SQLWrapper } from "drizzle-orm";
import { toSnakeCase } from "drizzle-orm/casing";
import type { PgColumn, PgTable } from "drizzle-orm/pg-core";
import type { Database } from "./client";

type Element = string | number | boolean | Buffer | null | undefined;

const NEEDS_ESCAPE = /["\\]/g;

function quote(value: Element): string {
  if (value === null || value === undefined) return "NULL";
  if (typeof value === "string")
    return `"${value.includes('"') || value.includes("\\") ? value.replace(NEEDS_ESCAPE, "\\$&") : value}"`;
  return Buffer.isBuffer(value) ? `"\\\\x${value.toString("hex")}"` : String(value);
}

/** One parameter that holds an array of the given Postgres type. */
export const arrayOf = (values: readonly Element[], type: string): SQL =>
  sql`${`{${values.map(quote).join(",")}}`}::${sql.raw(type)}[]`;

const typeOf = (column: PgColumn): string => column.getSQLType().replace(/ collate .*/, "");

/** `column in (values)`, for any number of values. */
export const isAnyOf = (column: PgColumn, values: readonly Element[]): SQL =>
  sql`${column} = any(${arrayOf(values, typeOf(column))})`;

/** A column often holds one value throughout, such as the time of the batch, which is then encoded once. */
function encodeColumn(column: PgColumn, values: unknown[]): Element[] {
  let last: unknown;
  let encoded: Element;
  return values.map((value) => {
    if (value === null || value === undefined) return null;
    if (value !== last) encoded = column.mapToDriverValue((last = value)) as Element;
    return encoded;
  });
}

/** Rows of `table` as a relation named `given`, and the names of the columns that any of them sets. */
export function givenRows<T extends PgTable>(
  table: T,
  rows: readonly Partial<T["$inferInsert"]>[],
): { names: SQLWrapper[]; given: SQL } {
  const names: SQLWrapper[] = [];
  const arrays: SQL[] = [];
  for (const [key, column] of Object.entries<PgColumn>(getTableColumns(table))) {
    const values = rows.map((row): unknown => Reflect.get(row, key));
    if (values.every((value) => value === undefined)) continue;
    names.push(sql.identifier(toSnakeCase(key)));
    arrays.push(arrayOf(encodeColumn(column, values), typeOf(column)));
  }
  return { names, given: sql`unnest(${sql.join(arrays, sql`, `)}) as given(${sql.join(names, sql`, `)})` };
}

/** A column that only some rows set is null in the others, not its default. `tail` may hold `on conflict` and `returning`. */
export async function insertMany<T extends PgTable>(
  db: Database,
  table: T,
  rows: readonly T["$inferInsert"][],
  tail: SQL = sql``,
): Promise<Record<string, unknown>[]> {
  if (rows.length === 0) return [];
  const { names, given } = givenRows(table, rows);
  return db.execute(sql`insert into ${table} (${sql.join(names, sql`, `)}) select * from ${given} ${tail}`);
}

/** Updates by id. Every row must set the same columns. `tail` may go on with `and ...` and `returning`. */
export async function updateMany<T extends PgTable & { id: PgColumn }>(
  db: Database,
  table: T,
  rows: readonly (Partial<T["$inferInsert"]> & { id: string })[],
  tail: SQL = sql``,
): Promise<Record<string, unknown>[]> {
  if (rows.length === 0) return [];
  const { names, given } = givenRows(table, rows);
  const assignments = sql.join(
    names.map((name) => sql`${name} = given.${name}`),
    sql`, `,
  );
  return db.execute(sql`update ${table} set ${assignments} from ${given} where ${table.id} = given.id ${tail}`);
}
