import { expect, test } from "vitest";
import { paymenticPaid } from "@/lib/providers/paymentic/samples";
import { raise } from "@/testing/alerts";
import { startApp } from "@/testing/app";

const grounds = { reason: "asked the provider", evidence: "ticket 7" };

test("an action on a selection names its records, sums them, and is found by any one", async () => {
  const app = await startApp();
  const source = await app.addSource();
  const draft = (_, index) => ({ key: `f${index}`, sourceId: source.id, amount: 2_500_000n, currency: "EUR" });
  await raise(app.ctx, ...Array.from({ length: 23 }, draft));
  const all = await app.list("/exceptions");
  await app.api("POST", "/exceptions/close", { groups: [all[0].groupId], resolution: "dismissed", ...grounds });
  for (const { id } of [all[0], all.at(-1)]) {
    const [entry, ...others] = await app.list("/audit", { subject: id });
    expect(others).toEqual([]);
    expect(entry).toMatchObject({ moreRecords: 3, amounts: [{ amount: "57.50", currency: "EUR", mode: "live" }] });
    expect(entry.records).toHaveLength(20);
    expect(entry.records[0].link).toBe(`/exceptions/${entry.records[0].id}`);
  }
});

test("an approval says what it was for, and a correction what it changed while its body is kept", async () => {
  const app = await startApp();
  const [finance, viewer] = [await app.addPerson("finance"), await app.addPerson("viewer")];
  await app.deliver(await app.addSource(), paymenticPaid("ten"));
  const [{ id, notificationId }] = await app.list("/exceptions");
  const stored = (await app.call("GET", `/notifications/${notificationId}/body`)).bytes.toString();
  const body = stored.replace('"ten"', '"10.00"');
  const { proposalId, summary } = await app.api("POST", `/exceptions/${id}/correct`, { body, ...grounds });
  await finance.api("POST", `/approvals/${proposalId}/approve`, {});
  expect(await app.list("/audit", { action: "approvals.approve" })).toMatchObject([
    { records: [{ name: summary, link: `/approvals/${proposalId}` }, { id }], amounts: [{ amount: "10.00" }] },
  ]);

  const details = async (who) => (await who.api("GET", `/approvals/${proposalId}`)).details;
  expect(await details(app)).toMatchObject([{ value: '"ten" → "10.00"' }]);
  expect(await details(viewer)).toEqual([]);
  await app.sql`update corrections set body = null`;
  expect(await details(app)).toMatchObject([{ value: expect.stringContaining("erased") }]);
});
