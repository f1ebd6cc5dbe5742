import Papa from "papaparse";
import { expect, test } from "vitest";
import { insertMany } from "@/db/bulk";
import { auditLog } from "@/db/schema/people";
import { DAY_MS } from "@/lib/kernel/durations";
import { CSV_PAGE_ROWS } from "@/lib/kernel/exports/csv";
import { newId } from "@/lib/kernel/ids";
import { startApp } from "@/testing/app";

test("the log names who did what with which key, and filters by each", async () => {
  const app = await startApp({ now: "2026-03-02T10:00:00Z" });
  const ada = await app.addPerson("admin");
  const { secret } = await app.addSource("paymentic", { slug: "shop" });
  app.clock.advance(DAY_MS);
  await ada.api("PATCH", "/company", { name: "Acme" });
  expect((await ada.call("PATCH", "/company", { timeZone: "Nowhere" })).status).toBe(400);

  const actions = async (filter) => (await app.list("/audit", filter)).map(({ action }) => action);
  expect(await app.list("/audit", { user: ada.id })).toMatchObject([
    { action: "company.update", user: { email: ada.email }, key: { name: "admin" }, details: '{"name":"Acme"}' },
  ]);
  expect(await actions({ subject: "shop" })).toEqual(["sources.create"]);
  expect(await actions({ from: "2026-03-03T10:00:00Z" })).toEqual(["company.update"]);
  expect(await actions({ to: "2026-03-03T10:00:00Z" })).toEqual(["sources.create", "keys.create", "people.invite"]);
  expect(await app.list("/audit/actions")).toEqual([
    "company.update",
    "keys.create",
    "people.invite",
    "sources.create",
  ]);
  expect(JSON.stringify(await app.list("/audit"))).not.toContain(secret);
  await expect(app.sql`delete from audit_log`).rejects.toThrow("append-only");
});

test("the export has every matching entry once, though all share one instant, and is itself logged", async () => {
  const app = await startApp();
  const at = app.clock.now();
  const count = 2 * CSV_PAGE_ROWS + 1;
  const rows = Array.from({ length: count }, () => ({ id: newId(at), at, action: "gaps.apply", reason: "=1+1" }));
  await insertMany(app.ctx.db, auditLog, rows);
  const reply = await app.call("GET", "/audit/export?action=gaps.apply");
  expect(reply.headers.get("content-disposition")).toBe('attachment; filename="audit-log.csv"');
  const { data } = Papa.parse(reply.bytes.toString().trimEnd(), { header: true });
  expect(data.pop().Id).toBe(`Control total: ${count} rows`);
  expect(data.map((row) => row.Id)).toEqual(rows.map(({ id }) => id).reverse());
  expect(data[0].Reason).toBe("'=1+1");
  expect(await app.list("/audit", { action: "audit.export" })).toHaveLength(1);
});

test("what apps did can be told from what people did, with a key or without", async () => {
  const app = await startApp();
  const invoice = (reference) => ({ reference, amount: "1.00", currency: "PLN", mode: "live" });
  const byApp = await (await app.addPerson("app")).api("POST", "/invoices", invoice("A"));
  const byAdmin = await app.api("POST", "/invoices", invoice("B"));
  expect(await app.list("/audit", { by: "apps" })).toMatchObject([{ subject: byApp.id }]);
  expect(await app.list("/audit", { by: "people", action: "invoices.create" })).toMatchObject([
    { subject: byAdmin.id },
  ]);
});
