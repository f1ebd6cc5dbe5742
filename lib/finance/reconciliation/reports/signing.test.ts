import { expect, test } from "vitest";
import { unzip } from "@/testing/downloads";
import { GROUNDS } from "@/testing/exceptions";
import { csv, HEADER, notified, row, startReconciling } from "@/testing/reconciliation";

const withFees = (fees) =>
  [`${HEADER},fee`, ...Object.entries(fees).map(([id, fee]) => `${row(id, "100.00")},${fee}`)].join("\n");

async function startWithTwo(...paid) {
  const app = await startReconciling();
  const [source, finance] = [await app.addSource(), await app.addPerson("finance")];
  await app.deliver(source, ...paid.map((id) => notified(id, "100.00")));
  return {
    app,
    source,
    finance,
    waiting: () => app.list("/approvals", { status: "pending" }),
    approve: (id) => finance.call("POST", `/approvals/${id}/approve`, {}),
    sign: ({ id }, fields = {}) => app.call("POST", `/reconciliations/${id}/sign`, fields),
  };
}

test("a corrected file replaces the fees that it states again, and leaves the others waiting", async () => {
  const { app, source, waiting, approve } = await startWithTwo("A", "B");
  const wrong = await app.reconcile(source, withFees({ A: "20.00", B: "1.00" }));
  const [first] = await waiting();
  const right = await app.reconcile(source, withFees({ A: "2.00" }));
  expect((await approve(first.id)).json.message).toContain("withdrawn already. A later reconciliation");
  const proposals = await waiting();
  expect(proposals.map(({ effect }) => effect[0].amount)).toEqual(["2.00", "1.00"]);
  for (const { id } of proposals) expect((await approve(id)).status).toBe(200);
  await app.settle();
  expect(await app.balances(source)).toEqual(["PLN 200.00 received, 3.00 fees"]);
  expect(await app.report(wrong.id)).toMatchObject({ bookings: null, bookingsReplacedBy: right.id });
  expect((await app.call("POST", `/reconciliations/${wrong.id}/book`, GROUNDS)).status).toBe(409);
});

test("a sign-off waits for its fees to be decided, and says so if they were declined", async () => {
  const { app, source, finance, waiting, sign } = await startWithTwo("A");
  const run = await app.reconcile(source, withFees({ A: "2.00" }));
  expect((await sign(run)).json.message).toContain("wait for approval");
  await finance.api("POST", `/approvals/${(await waiting())[0].id}/decline`, { reason: GROUNDS.reason });
  expect((await sign(run)).status).toBe(200);
  const files = unzip((await app.call("GET", `/reconciliations/${run.id}/report`)).bytes);
  expect(files["report.txt"]).toContain("Not booked: nobody has approved them.");
});

test("an acceptance and a sign-off are of the gaps that were seen, and the signed ones stay so", async () => {
  const { app, source, sign } = await startWithTwo("A");
  const stating = (amount) => app.reconcile(source, csv(row("A", amount)));
  const run = await stating("101.00");
  const selection = { reconciliationId: run.id, ...GROUNDS };
  const accept = (fields?) => app.call("POST", "/gaps/accept", { ...selection, ...fields });
  const standing = () => app.api("GET", `/reconciliations/${run.id}/standing`);

  const previewed = (await accept({ preview: true })).json;
  expect(previewed).toMatchObject({ count: 1, atRisk: [{ amount: "1.00" }] });
  await stating("102.00");
  expect((await accept({ digest: previewed.digest })).status).toBe(409);
  await accept({ digest: (await accept({ preview: true })).json.digest });
  const seen = await standing();
  expect(seen.gaps).toEqual([{ resolution: "accepted", count: 1, amount: "2.00", currency: "PLN" }]);
  await stating("103.00");
  await accept();
  expect((await sign(run, { digest: seen.digest })).json.message).toContain("have changed since you saw them");
  expect((await sign(run, { digest: (await standing()).digest })).status).toBe(200);

  const shown = async () => {
    const { gaps, openGaps, canApply } = await app.report(run.id);
    const withStatus = (status) => app.list("/gaps", { reconciliationId: run.id, status });
    const [open, closed] = [await withStatus("open"), await withStatus("closed")];
    return { gaps, openGaps, canApply, open, closed, standing: await standing() };
  };
  const signed = await shown();
  expect(signed.closed).toMatchObject([{ official: { amount: "103.00" } }]);
  expect((await stating("150.00")).gaps).toMatchObject([{ status: "open", amount: "50.00" }]);
  expect(await shown()).toEqual(signed);
  expect((await app.call("POST", "/gaps/apply", selection)).status).toBe(409);
});

test("of applying, adjusting and accepting a gap, only the last one stands, also at the same moment", async () => {
  const { app, source, finance, waiting, approve } = await startWithTwo();
  const run = await app.reconcile(source, csv(row("A", "100.00"), row("B", "100.00")));
  const { id, exception } = run.gap("A");
  const terms = { kind: "adjustment", side: "debit", amount: "100.00", currency: "PLN", ...GROUNDS };
  const adjust = (fields?) => app.api("POST", `/exceptions/${exception.id}/adjust`, { ...terms, ...fields });
  const applyAll = () => app.api("POST", "/gaps/apply", { reconciliationId: run.id, ...GROUNDS });
  const apply = (reason) => app.api("POST", `/gaps/${id}/apply`, { reason });

  const [all, again] = await Promise.all([applyAll(), applyAll()]);
  expect(again.proposalId).toBe(all.proposalId);
  expect(await app.list("/approvals", { link: `/exceptions/${exception.id}` })).toMatchObject([{ id: all.proposalId }]);
  expect((await adjust({ preview: true })).withdraws).toMatchObject([{ id: all.proposalId }]);
  const { proposalId } = await adjust();
  expect(await app.api("GET", `/approvals/${all.proposalId}`)).toMatchObject({
    status: "withdrawn",
    replacedBy: proposalId,
  });
  expect((await app.report(run.id)).gaps.filter(({ proposed }) => proposed)).toMatchObject([{ id }]);

  await Promise.all([apply("one"), apply("two"), apply("three"), apply("four"), applyAll()]);
  const [last, ...others] = await waiting();
  expect(others).toEqual([]);
  expect((await finance.api("POST", "/gaps/accept", { ids: [id], ...GROUNDS })).withdraws).toMatchObject([
    { id: last.id },
  ]);
  expect((await approve(last.id)).status).toBe(409);
  expect(await app.sql`select from waiting_subjects union all select from waiting_links`).toHaveLength(0);
});
