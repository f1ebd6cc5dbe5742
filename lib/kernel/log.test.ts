import { sql } from "drizzle-orm";
import { expect, test } from "vitest";
import { connect } from "@/db/client";
import { createLogger } from "./log";

test("a failed query is logged with its cause and without its parameters", async () => {
  const { db, client } = connect(process.env.QUITTANCE_TEST_DATABASE_URL, 1);
  const error = await db.execute(sql`select 1 / 0, ${"first line\nwhsec_secret"}::text`).catch((error) => error);
  await client.end();
  expect(error.message).toContain("whsec_secret");

  const lines = [];
  const log = createLogger("info", { write: (line) => lines.push(line) });
  log.error({ err: error }, "with a message");
  log.error({ err: new Error("wrapped", { cause: error }) });
  log.error(error);
  expect(lines).toEqual(Array(3).fill(expect.stringContaining("division by zero")));
  expect(lines.join()).not.toContain("whsec_secret");
});
