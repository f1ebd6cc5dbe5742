import fc from "fast-check";
import { expect, test } from "vitest";
import { startApp } from "@/testing/app";
import { copyIn } from "./copy";
import { CopyText } from "./copy-text";

test("any text and any integer reach Postgres as they are", async () => {
  const { ctx, sql } = await startApp();
  const unit = fc.constantFrom("a", "N", ".", "\\", "\t", "\n", "\r", "\x01", "\x7f", "ł", "€", "😀");
  const edges = [0, 9, 10, 999_999_999, 1e9, 1e9 + 1, 1e15 - 1, 1e15, -1];
  const number = fc.oneof(fc.maxSafeInteger(), fc.integer({ min: 0, max: 2e12 }), fc.constantFrom(...edges));
  const text = fc.oneof(fc.string({ unit, maxLength: 200, size: "max" }), fc.string({ unit }), fc.string());
  const rows = fc.sample(fc.record({ number, text }), { seed: 1, numRuns: 3000 });
  const lines = new CopyText();
  for (const [place, row] of rows.entries()) lines.integer(place).text(row.text).integer(row.number).endRow();
  await sql`create table copied (place integer, text text, number bigint)`;
  await copyIn(ctx.db, "copy copied from stdin (null '')", [lines.take()]);
  const copied = await sql`select text, number::text from copied order by place`;
  expect([...copied]).toEqual(rows.map((row) => ({ text: row.text || null, number: String(row.number) })));
});
