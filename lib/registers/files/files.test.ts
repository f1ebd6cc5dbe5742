import { hash, randomBytes } from "node:crypto";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { paymenticPaid } from "@/lib/providers/paymentic/samples";
import { startApp } from "@/testing/app";
import { createMigratedDatabase } from "@/testing/database";
import { findPgBouncer, startPgBouncer } from "@/testing/pgbouncer";

function upload(app, content, name) {
  const form = new FormData();
  form.set("file", new File([content], name, { type: "text/html" }));
  return app.call("POST", "/files", form);
}

test("a file of several chunks comes back byte for byte, only ever as a download, and not to a viewer", async () => {
  const app = await startApp();
  const content = randomBytes(2 * 1024 * 1024 + 17);
  const { json: file } = await upload(app, content, "wyciąg (1).html");
  expect(file).toMatchObject({ name: "wyciąg (1).html", size: content.length, sha256: hash("sha256", content) });
  const { bytes, headers } = await app.call("GET", `/files/${file.id}`);
  expect(bytes.equals(content)).toBe(true);
  expect(headers.get("content-type")).toBe("application/octet-stream");
  expect(headers.get("content-disposition")).toBe("attachment; filename*=UTF-8''wyci%C4%85g%20%281%29.html");
  expect((await (await app.addPerson("viewer")).call("GET", `/files/${file.id}`)).status).toBe(403);
  await expect(app.sql`delete from file_chunks`).rejects.toThrow("append-only");
});

test("an empty or an oversized file is refused, and nothing of it is kept", async () => {
  const app = await startApp();
  expect((await upload(app, "", "empty.txt")).status).toBe(400);
  expect((await upload(app, Buffer.alloc(25 * 1024 * 1024 + 1), "large.bin")).status).toBe(413);
  expect(await app.sql`select from file_chunks`).toHaveLength(0);
});

test.skipIf(!findPgBouncer())("behind a pooler, downloads that nobody reads hold no connection", async () => {
  const folder = await mkdtemp(path.join(tmpdir(), "quittance-pooler-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  const database = await createMigratedDatabase();
  const pooler = await startPgBouncer(database.databaseUrl, folder);
  onTestFinished(pooler.close);
  const app = await startApp({ database, env: { DATABASE_URL: pooler.databaseUrl } });
  const content = randomBytes(20 * 1024 * 1024);
  const { json: file } = await upload(app, content, "large.bin");

  const request = { headers: { authorization: `Bearer ${app.key}` } };
  const unread = [];
  // More than the pooler has connections.
  while (unread.length < 18) unread.push(await fetch(`${app.url}/api/v1/files/${file.id}`, request));
  await app.deliver(await app.addSource(), paymenticPaid());
  const busy = () => app.sql`
    select query from pg_stat_activity where datname = current_database() and state <> 'idle' and query like 'copy%'`;
  await expect.poll(busy, { timeout: 20_000 }).toEqual([]);

  const [resumed, ...abandoned] = unread;
  await Promise.all(abandoned.map(({ body }) => body.cancel()));
  expect(Buffer.from(await resumed.arrayBuffer()).equals(content)).toBe(true);
});
