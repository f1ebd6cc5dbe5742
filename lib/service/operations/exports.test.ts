import { Readable } from "node:stream";
import { traverseContractProcedures } from "@orpc/server";
import { expect, test } from "vitest";
import { z } from "zod";
import { exportAddress, exportName } from "@/lib/kernel/exports/addresses";
import { columnsOf } from "@/lib/kernel/exports/columns";
import { csvChunks } from "@/lib/kernel/exports/csv";
import { paymenticPaid } from "@/lib/providers/paymentic/samples";
import { startApp } from "@/testing/app";
import { parseCsv, readCsv } from "@/testing/downloads";
import { buildOctober } from "@/testing/months";
import { router } from "./router";

test("an export has its list's filters and all its pages, with text as text and amounts as numbers", async () => {
  const app = await startApp();
  const [shop, other] = [await app.addSource(), await app.addSource()];
  const payments = Array.from({ length: 205 }, () =>
    paymenticPaid("1.10", { commission: "0.01", externalReferenceId: "=1+1" }),
  );
  await app.deliver(shop, ...payments);
  await app.deliver(other, paymenticPaid("7.00"));
  const { rows, totals } = await readCsv(app, `/exports/payments?source=${shop.slug}`);
  expect(new Set(rows.map(({ Id }) => Id)).size).toBe(205);
  expect(rows[0]).toMatchObject({ Reference: "'=1+1", Received: "1.10", Fees: "0.01" });
  expect(totals).toEqual(expect.arrayContaining(["Received 225.50 PLN", "Fees 2.05 PLN", "205 rows"]));
  expect(await app.list("/audit", { action: "exports.download" })).toMatchObject([{ subject: "payments" }]);

  for (const query of ["sorce=shop", "status=nonsense"])
    expect((await app.call("GET", `/exports/payments?${query}`)).status).toBe(400);
});

test("every list that needs no record's id exports as many rows as it lists", async () => {
  const { app } = await buildOctober();
  const lists = [];
  traverseContractProcedures(
    { router, path: [] },
    ({ path }) => void (path[0] === "exports" && lists.push(path.slice(1))),
  );
  expect(lists.map(exportName)).toEqual(expect.arrayContaining(["notifications", "exceptions", "wallets", "top-ups"]));
  let compared = 0;
  for (const path of lists) {
    const route = path.reduce((branch, step) => branch[step], router)["~orpc"].route.path;
    const filters = route.includes("{month}") ? { month: "2026-10" } : {};
    const listed = route.replace("{month}", "2026-10");
    if (!(await app.call("GET", listed)).ok) continue;
    const { rows } = await readCsv(app, exportAddress(exportName(path), filters).replace("/api/v1", ""));
    expect(rows.length, route).toBe((await app.list(listed)).length);
    compared++;
  }
  expect(compared).toBeGreaterThan(20);
}, 60_000);

test("a field that is only named like an amount is still guarded", async () => {
  const columns = columnsOf(
    z.object({ currency: z.string(), amount: z.string(), mapping: z.object({ amount: z.string() }) }),
  );
  const data = [{ currency: "EUR", amount: "-12.50", mapping: { amount: "=1+1" } }];
  const chunks = await Readable.from(
    csvChunks({ columns, readPage: async () => ({ data, nextCursor: null }) }),
  ).toArray();
  expect(parseCsv(chunks.join("")).rows).toEqual([{ Currency: "EUR", Amount: "-12.50", "Mapping amount": "'=1+1" }]);
});
