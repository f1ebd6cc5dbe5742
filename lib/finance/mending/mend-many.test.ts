import { expect, test } from "vitest";
import { DAY_MS } from "@/lib/kernel/durations";
import { paymenticPaid } from "@/lib/providers/paymentic/samples";
import { startApp } from "@/testing/app";
import { addInvoice, GROUNDS, openExceptions, postedAs } from "@/testing/exceptions";
import { editBody } from "./body-edit";

const groupsOf = async (app) => (await app.list("/exception-groups")).map(({ id }) => id);

test("one correction mends a group once it is approved, and spares what stays invalid or came later", async () => {
  const app = await startApp();
  const [source, finance] = [await app.addSource(), await app.addPerson("finance")];
  await app.deliver(source, ...["10.50 zł", "2.25 zł", "ten zł"].map((amount) => paymenticPaid(amount)));
  const correct = async (edit) =>
    finance.call("POST", "/exceptions/correct", { groups: await groupsOf(app), edits: [edit], ...GROUNDS });
  expect((await correct({ how: "set", field: "amount", value: "many" })).status).toBe(422);

  const { json: proposed } = await correct({ how: "replace", field: "amount", find: " zł", value: "" });
  expect(proposed).toMatchObject({
    status: "pending",
    summary: "Correct amount and process again, for 2 exceptions; 1 would still be invalid",
    effect: [{ kind: "payment", amount: "12.75" }],
  });
  await app.deliver(source, paymenticPaid("99.00 zł"));
  expect(await postedAs(app, "payment")).toEqual([]);
  const proposalsOf = ({ id }) => app.list("/approvals", { exception: id });
  const shown = await Promise.all((await openExceptions(app)).map(proposalsOf));
  expect(shown.flat().map(({ id }) => id)).toEqual([proposed.proposalId, proposed.proposalId]);
  expect(await app.list("/audit", { subject: proposed.proposalId })).toMatchObject([
    { action: "exceptionGroups.correct" },
  ]);

  await app.api("POST", `/approvals/${proposed.proposalId}/approve`, {});
  await app.drainInbox();
  expect(await app.list(`/sources/${source.slug}/balances`)).toMatchObject([{ received: "12.75" }]);
  expect(await openExceptions(app)).toHaveLength(2);
  const [closed] = await app.list("/exceptions", { status: "closed" });
  expect(closed.resolution).toBe("corrected");
  const stored = await app.call("GET", `/notifications/${closed.notificationId}/body`);
  expect(JSON.parse(stored.bytes.toString()).amount).toMatch(/ zł$/);
});

test("one write-off settles a group of shortfalls, each by what is missing when it is approved", async () => {
  const app = await startApp({ now: "2027-03-01T10:00:00Z" });
  const [source, finance] = [await app.addSource(), await app.addPerson("finance")];
  const pay = (amount, externalReferenceId) => app.deliver(source, paymenticPaid(amount, { externalReferenceId }));
  for (const [reference, amount] of Object.entries({ A: "99.00", B: "97.00", C: "50.00" })) {
    await addInvoice(app, reference, "100.00", { dueAt: "2027-03-02T00:00:00Z" });
    await pay(amount, reference);
  }
  app.clock.advance(DAY_MS);
  await app.work();
  const order = { groups: await groupsOf(app), kind: "write_off", ...GROUNDS };
  const { proposalId, summary } = await finance.api("POST", "/exceptions/adjust", order);
  expect(summary).toBe("Write off 54.00 PLN from invoices settled, for 3 exceptions");

  await pay("50.00", "C");
  expect((await app.call("POST", `/approvals/${proposalId}/approve`, {})).status).toBe(409);
  const { digest } = await app.api("GET", `/approvals/${proposalId}/preview`);
  await app.api("POST", `/approvals/${proposalId}/approve`, { digest });
  const invoices = (await app.list("/invoices")).map(({ status, writtenOff }) => `${status} ${writtenOff}`);
  expect(invoices.sort()).toEqual(["paid 0.00", "written_off 1.00", "written_off 3.00"]);
  expect(await postedAs(app, "write_off")).toHaveLength(2);
  expect(await openExceptions(app)).toEqual([]);
});

test("an adjustment of a gap takes effect on the gap's own day", async () => {
  const app = await startApp({ now: "2026-04-04T10:00:00Z" });
  const { slug } = await app.addSource();
  const form = new FormData();
  for (const entry of Object.entries({ source: slug, from: "2026-03-01T00:00:00Z", to: "2026-03-02T00:00:00Z" }))
    form.set(...entry);
  form.set("file", new File(["id,amount,currency,status,date\nLOST-1,9.00,PLN,paid,2026-03-01T12:00:00Z\n"], "a.csv"));
  await app.api("POST", "/reconciliations", form);
  await app.work();
  const [{ id }] = await openExceptions(app, { kind: "gap" });
  const order = { ids: [id], kind: "adjustment", side: "debit", ...GROUNDS };
  const { effect } = await app.api("POST", "/exceptions/adjust", order);
  expect(effect).toMatchObject([{ amount: "9.00", effectiveAt: "2026-03-01T12:00:00.000Z" }]);
});

test.each([
  [{ how: "set", field: "a.text", value: "7" }, '{"a":{"text":"7","n":12345678901234567890},"list":[1]}'],
  [{ how: "set", field: "a.n", value: "7" }, '{"a":{"text":"x","n":7},"list":[1]}'],
  [{ how: "copy", field: "list.0", from: "a.text" }, '{"a":{"text":"x","n":12345678901234567890},"list":["x"]}'],
  [{ how: "copy", field: "b", from: "a.constructor" }, undefined],
  [{ how: "set", field: "list.999999999", value: "1" }, undefined],
  [{ how: "replace", field: "a.n", find: "1", value: "2" }, undefined],
])("the edit %j gives %s", (edit, edited) => {
  expect(editBody('{"a":{"text":"x","n":12345678901234567890},"list":[1]}', [edit])).toBe(edited);
});
