import { expect, test } from "vitest";
import { startApp } from "@/testing/app";

const source = { slug: "shop", provider: "stripe", mode: "test", secret: "whsec_0123456789abcdef" };

function formOf(fields) {
  const form = new FormData();
  for (const [name, value] of Object.entries<string | Blob>(fields)) form.set(name, value);
  return form;
}

test("a field or a filter that does not exist is refused by name, and nothing is done", async () => {
  const app = await startApp();
  await app.api("POST", "/sources", source);
  const wallet = await app.api("POST", "/wallets", { reference: "w", currency: "USD", mode: "test" });
  await app.api("POST", `/wallets/${wallet.id}/credits`, { amount: "9", reason: "r", idempotencyKey: "c" });
  const invoice = { reference: "a", amount: "1.00", currency: "PLN", mode: "live" };
  const file = new File(["id\n1"], "a.csv");
  const run = { source: "shop", from: "2026-01-01", to: "2026-01-02" };
  const cases: [string, string, unknown, string][] = [
    ["POST", "/invoices", { ...invoice, due_at: "2030-01-01" }, "due_at: is not a known field (write dueAt)"],
    ["POST", "/invoices?preview=true", invoice, "preview: belongs in the body"],
    ["GET", "/payments?state=paid", undefined, "state: is not a known filter (there are "],
    ["GET", "/providers?x=1", undefined, "x: is not a known filter"],
    ["PATCH", "/sources/shop", { api: { token: "t" } }, "api.token: is not a known field"],
    ["POST", `/wallets/${wallet.id}/debits`, { amount: "1", reason: "r", idempotencyKey: "d", memo: "m" }, "memo: "],
    ["POST", `/wallets/${wallet.id}/debits?preview=true`, { amount: "1", reason: "r", idempotencyKey: "e" }, "preview"],
    ["POST", "/files", formOf({ file, title: "t" }), "title: is not a known field"],
    ["POST", "/reconciliations", formOf({ ...run, file, zone: "UTC" }), "zone: is not a known field"],
    ["POST", "/reconciliations", formOf({ ...run, statement: file }), "statement: is not a known field"],
  ];
  for (const [method, path, body, message] of cases) {
    const { status, json } = await app.call(method, path, body);
    expect([path, status, json.message]).toEqual([path, 400, expect.stringContaining(message)]);
  }
  expect(await app.list("/invoices")).toEqual([]);
  expect((await app.api("GET", `/wallets/${wallet.id}`)).balance).toBe("9.00");
  expect((await fetch(`${app.url}/api/v1/payments?state=paid`)).status).toBe(401);
});

test("a list that is always short takes a cursor and a limit like any other", async () => {
  const app = await startApp();
  const { data: all } = await app.api("GET", "/providers");
  expect((await app.api("GET", "/providers?limit=2")).data).toEqual(all.slice(0, 2));
  expect(await app.list("/providers", { limit: "2" })).toEqual(all);
  expect((await app.call("GET", "/providers?limit=0")).json.message).toMatch(/^limit: /);
  expect((await app.call("GET", "/providers?cursor=x")).json.message).toMatch(/^cursor: /);
});
