// Set-based writes. Each column travels as one array, so no number of rows runs into the limit on parameters.
import { getTableColumns, Param, SQL, sql, StringChunk } from "drizzle-orm";
import { toSnakeCase } from "drizzle-orm/casing";
import type { PgColumn, PgTable } from "drizzle-orm/pg-core";
import type { Database } from "./client";

type Element = string | number | boolean | Buffer | null | undefined;

const NEEDS_ESCAPE = /["\\]/g;
const ESCAPED_ONLY_BY_JSON = /[^ -\ud7ff\ue000-\uffff]/;

function quote(value: Element): string {
  if (value === null || value === undefined) return "NULL";
  if (typeof value === "string") {
    if (!value.includes('"') && !value.includes("\\")) return `"${value}"`;
    // JSON escapes the same two characters, several times quicker, but also some that an array takes as they are.
    return ESCAPED_ONLY_BY_JSON.test(value) ? `"${value.replace(NEEDS_ESCAPE, "\\$&")}"` : JSON.stringify(value);
  }
  return Buffer.isBuffer(value) ? `"\\\\x${value.toString("hex")}"` : String(value);
}

const arrayText = (values: readonly Element[]) => new Param(`{${values.map(quote).join(",")}}`);

/** One parameter that holds an array of the given Postgres type. */
export const arrayOf = (values: readonly Element[], type: string): SQL =>
  new SQL([arrayText(values), new StringChunk(`::${type}[]`)]);

const typeOf = (column: PgColumn): string => column.getSQLType().replace(/ collate .*/, "");

/** Drizzle's cost is by the piece of a statement, so names and types are spelt once and passed as plain text. */
const fieldsByTable = new WeakMap<PgTable, { key: string; column: PgColumn; name: string; type: string }[]>();

function fieldsOf(table: PgTable) {
  const fields =
    fieldsByTable.get(table) ??
    Object.entries<PgColumn>(getTableColumns(table)).map(([key, column]) => {
      return { key, column, name: `"${toSnakeCase(key)}"`, type: typeOf(column) };
    });
  fieldsByTable.set(table, fields);
  return fields;
}

/**
 * Whole rows, as `db.select().from(table)` gives them at several times the cost. `tail` starts with `where`.
 * `more` names further values, each with the SQL that gives it.
 */
export async function selectMany<T extends PgTable, More extends object = object>(
  db: Database,
  table: T,
  tail: SQL,
  more?: Record<keyof More, string>,
): Promise<(T["$inferSelect"] & More)[]> {
  const fields = fieldsOf(table);
  const named = [...fields.map(({ key, name }) => [key, name]), ...Object.entries<string>(more ?? {})];
  const list = named.map(([key, value]) => `${value} as "${key}"`).join(", ");
  const rows = await db.execute(sql`select ${sql.raw(list)} from ${table} ${tail}`);
  for (const row of rows)
    for (const { key, column } of fields) if (row[key] !== null) row[key] = column.mapFromDriverValue(row[key]);
  return rows as (T["$inferSelect"] & More)[];
}

/**
 * For a lookup by the provider's id. Statistics that predate a source make any index that begins with the source look
 * as good as the one on the id, and each probe then reads all of that source's rows. No index serves this form.
 */
export const inSource = (sourceId: SQL | number): SQL => sql`source_id + 0 = ${sourceId}`;

/** `column in (values)`, for any number of values. */
export const isAnyOf = (column: PgColumn, values: readonly Element[]): SQL =>
  sql`${column} = any(${arrayOf(values, typeOf(column))})`;

/** A column often holds one value throughout, such as the time of the batch, which is then encoded once. */
function encodeColumn(column: PgColumn, values: unknown[]): Element[] {
  let last: unknown;
  let encoded: Element;
  return values.map((value) => {
    if (value === null || value === undefined) return null;
    if (value !== last) encoded = column.mapToDriverValue(value) as Element;
    last = value;
    return encoded;
  });
}

/** Rows of `table` as a relation named `given`, and the names of the columns that any of them sets. */
export function givenRows<T extends PgTable>(
  table: T,
  rows: readonly Partial<T["$inferInsert"]>[],
): { names: string[]; given: SQL } {
  const names: string[] = [];
  const pieces: (Param | StringChunk)[] = [];
  let before = "unnest(";
  for (const { key, column, name, type } of fieldsOf(table)) {
    const values = rows.map((row): unknown => Reflect.get(row, key));
    if (values.every((value) => value === undefined)) continue;
    pieces.push(new StringChunk(names.length > 0 ? `${before}, ` : before), arrayText(encodeColumn(column, values)));
    names.push(name);
    before = `::${type}[]`;
  }
  const given = new SQL([...pieces, new StringChunk(`${before}) as given(${names.join(", ")})`)]);
  return { names, given };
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
  return db.execute(sql`insert into ${table} (${sql.raw(names.join(", "))}) select * from ${given} ${tail}`);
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
  const assignments = sql.raw(names.flatMap((name) => (name === '"id"' ? [] : `${name} = given.${name}`)).join(", "));
  return db.execute(sql`update ${table} set ${assignments} from ${given} where ${table.id} = given.id ${tail}`);
}
