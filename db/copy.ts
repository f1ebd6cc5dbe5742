// COPY, which carries bytes as they are. A parameter would spell them in hex, at twice the size.
import { pipeline } from "node:stream/promises";
import { PostgresJsSession } from "drizzle-orm/postgres-js";
import type { Sql } from "postgres";
import type { Database } from "./client";

const BINARY_HEADER = Buffer.from("PGCOPY\n\xff\r\n\0\0\0\0\0\0\0\0\0", "latin1");
const BINARY_END = Buffer.from([0xff, 0xff]);
const [COUNT_BYTES, LENGTH_BYTES] = [2, 4];

/** The pool, or the transaction's own connection. */
function driverOf({ _: { session } }: Database): Sql {
  if (!(session instanceof PostgresJsSession)) throw new Error("COPY needs the postgres driver.");
  return session.client as Sql;
}

export async function copyIn(db: Database, statement: string, blocks: Buffer[]): Promise<void> {
  await pipeline(blocks, await driverOf(db).unsafe(statement).writable());
}

export function bigEndian(value: number, bytes: number): Buffer {
  const encoded = Buffer.alloc(bytes);
  encoded.writeIntBE(value, 0, bytes);
  return encoded;
}

/** Inserts one row, each of whose values is in its type's binary form. */
export const copyRowIn = (db: Database, target: string, values: Buffer[]): Promise<void> =>
  copyIn(db, `copy ${target} from stdin (format binary)`, [
    BINARY_HEADER,
    bigEndian(values.length, COUNT_BYTES),
    ...values.flatMap((value) => [bigEndian(value.length, LENGTH_BYTES), value]),
    BINARY_END,
  ]);

/** The one `bytea` that a query gives, if it gives any. */
export async function copyBytesOut(db: Database, query: string): Promise<Buffer | undefined> {
  const parts: Buffer[] = [];
  const stream = await driverOf(db).unsafe(`copy (${query}) to stdout (format binary)`).readable();
  for await (const part of stream as AsyncIterable<Buffer>) parts.push(part);
  const copied = Buffer.concat(parts);
  // A reply that broke off must not pass for no row, or for a shorter value.
  if (copied.length === BINARY_HEADER.length + BINARY_END.length) return undefined;
  const lengthAt = BINARY_HEADER.length + COUNT_BYTES;
  const value = copied.subarray(lengthAt + LENGTH_BYTES, -BINARY_END.length);
  if (copied.readInt32BE(lengthAt) !== value.length) throw new Error("COPY gave other than one whole value.");
  return value;
}
