import { request } from "node:http";
import { expect, test } from "vitest";
import { DAY_MS } from "@/lib/kernel/durations";
import { csv, DAY, NOON, notified, NOW, row, startReconciling, statementForm } from "@/testing/reconciliation";
import { MAX_TRIES } from "./execution/carry-out";
import { claimRun, LEASE_MS } from "./runs/lease";

test("a bad last row leaves nothing behind, and a mapping that works is remembered", async () => {
  const app = await startReconciling();
  const source = await app.addSource();
  const many = Array.from({ length: 25_000 }, (_, index) => row(`P${index}`));
  const bad = await app.reconcile(source, csv(...many, row("LAST", "lots")));
  expect(bad).toMatchObject({ status: "failed", found: [], error: expect.stringContaining("Line 25002, cell B25002") });
  expect(await app.openExceptions(source)).toEqual([]);
  expect(await app.sql`select from pg_tables where tablename like 'staging%'`).toHaveLength(0);

  const own = (id) => `Numer;Kwota;Data\n${id};10,00;01.12.2026`;
  const asked = await app.reconcile(source, own("A"));
  expect(asked).toMatchObject({ status: "failed", question: "columns" });
  const mapping = { columns: { id: "Numer", amount: "Kwota", date: "Data" }, currency: "PLN" };
  await app.api("POST", `/reconciliations/${asked.id}/retry`, { mapping });
  await app.settle();
  expect((await app.report(asked.id)).found).toEqual(["missing_here A"]);
  expect((await app.reconcile(source, own("B"))).found).toEqual(["missing_here B"]);
  await app.api("DELETE", `/sources/${source.slug}/reconciliation/mappings`);
  expect((await app.reconcile(source, own("C"))).question).toBe("columns");
  expect((await app.reconcile(source, own("C"), { mapping })).found).toEqual(["missing_here C"]);
});

test("a column that is no id, and a file for other days, are named as such", async () => {
  const app = await startReconciling();
  const source = await app.addSource();
  const same = await app.reconcile(source, csv(...Array.from({ length: 1001 }, () => row("SHOP"))));
  expect(same).toMatchObject({ question: "columns", error: expect.stringContaining("on more than 1000 lines") });
  const other = await app.reconcile(source, csv(row("A", "1.00", { at: "2026-11-01" })));
  expect(other).toMatchObject({ found: [], summary: { records: 1, outside: 1, agreed: 0 } });

  await app.deliver(source, notified("IN-RANGE"));
  const november = Array.from({ length: 20 }, (_, index) => row(`P${index}`, "1.00", { at: `2026-11-${10 + index}` }));
  expect(await app.reconcile(source, csv(...november))).toMatchObject({
    status: "failed",
    found: [],
    error: expect.stringContaining("dated 2026-11-10 to 2026-11-29, and none lies in 2026-12-01"),
  });
});

test("ids that Postgres or COPY cannot hold as they are stay distinct, with a pool of two", async () => {
  const app = await startReconciling({ env: { QUITTANCE_POOL_SIZE: "2" } });
  const source = await app.addSource();
  const ids = ["a\\b", '"a\tb"', "\\N", "ż".repeat(300), `${"ż".repeat(300)}!`];
  const run = await app.reconcile(source, csv(...ids.map((id) => row(id))));
  await app.apply(...run.gaps);
  expect(await app.balances(source)).toEqual(["PLN 50.00 received"]);
  expect(await app.openExceptions(source)).toEqual([]);
});

test("a file beyond the limit is refused before it is sent", async () => {
  const app = await startReconciling();
  const headers = {
    authorization: `Bearer ${app.key}`,
    "content-type": "multipart/form-data; boundary=x",
    "content-length": 2 ** 31,
  };
  const sending = request(`${app.url}/api/v1/reconciliations`, { method: "POST", headers });
  const reply = await new Promise((resolve) => sending.on("response", resolve).write("--x"));
  sending.destroy();
  expect(reply.statusCode).toBe(413);
});

test("a reconciliation whose worker died is taken up again, but not for ever", async () => {
  const app = await startReconciling();
  const source = await app.addSource();
  async function afterDeaths(deaths) {
    const { id } = await app.api(
      "POST",
      "/reconciliations",
      statementForm({ source: source.slug, ...DAY }, csv(row("A"))),
    );
    for (let death = 0; death < deaths; death++) {
      expect(await claimRun(app.ctx, "file")).toBeDefined();
      expect(await claimRun(app.ctx, "file")).toBeUndefined();
      app.clock.advance(LEASE_MS);
    }
    await app.settle();
    return app.report(id);
  }
  expect(await afterDeaths(MAX_TRIES - 1)).toMatchObject({ status: "done", found: ["missing_here A"] });
  expect(await afterDeaths(MAX_TRIES)).toMatchObject({
    status: "failed",
    error: expect.stringContaining("interrupted"),
  });
});

test("a range must run forwards and begin in the past", async () => {
  const app = await startReconciling();
  const source = await app.addSource();
  const refusal = async (range) =>
    (await app.call("POST", "/reconciliations", { source: source.slug, ...range })).json.message;
  expect(await refusal({ from: NOON, to: NOON })).toBe("to: must be later than from");
  expect(await refusal({ from: new Date(Date.parse(NOW) + DAY_MS), to: "2027-01-01" })).toContain("future");
  expect(await refusal({ from: "yesterday", to: NOON })).toContain("from: must be an instant");
  expect(await refusal(DAY)).toContain("has no API key");
});
