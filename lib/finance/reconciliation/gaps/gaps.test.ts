import { expect, test } from "vitest";
import { csv, row, startReconciling, transactionAt } from "@/testing/reconciliation";

test("a lost failure is a gap of low severity, where the provider announces every one", async () => {
  const app = await startReconciling();
  const paymentic = await app.addPulledSource([
    transactionAt("FAILED", { status: "FAILED", paidAt: null }),
    transactionAt("BEGUN", { status: "CREATED", paidAt: null }),
  ]);
  const run = await app.reconcile(paymentic);
  expect(run.found).toEqual(["missing_here FAILED"]);
  expect(run.gap("FAILED").exception.severity).toBe("low");
  await app.apply(...run.gaps);
  expect(await app.list("/payments", { source: paymentic.slug })).toMatchObject([{ status: "failed" }]);
  expect(await app.openExceptions(paymentic)).toEqual([]);
  expect(await app.balances(paymentic)).toEqual([]);

  const declined = csv(row("pi_declined", "10.00", { status: "failed" }));
  expect((await app.reconcile(await app.addSource("stripe"), declined)).found).toEqual([]);
});

test("a closed gap keeps nothing of the customer, however often it is seen", async () => {
  const app = await startReconciling();
  const customer = { customerEmail: "ann@example.com" };
  const source = await app.addPulledSource([transactionAt("ACCEPTED", customer), transactionAt("OPEN", customer)]);
  const run = await app.reconcile(source);
  const holding = async () => {
    await app.settle();
    return (await app.sql`select external_id from gaps where official::text like '%ann@%'`).map(Object.values).flat();
  };
  const allButOne = { status: "open", except: [run.gap("OPEN").id] };
  await app.api("POST", "/gaps/accept", { ...allButOne, reason: "a test", evidence: "ticket 7" });
  expect(await holding()).toEqual(["OPEN"]);
  await app.reconcile(source);
  expect(await holding()).toEqual(["OPEN"]);
  await app.apply(run.gap("OPEN"));
  expect(await holding()).toEqual([]);
});
