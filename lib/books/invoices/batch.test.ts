import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { MAX_BATCH_INVOICES } from "@/lib/books/booking/register-invoice";
import { paymenticPaid } from "@/lib/providers/paymentic/samples";
import { startApp } from "@/testing/app";

const invoice = (reference, more = {}) => ({ reference, amount: "10.00", currency: "PLN", mode: "live", ...more });
const register = async (app, invoices) => (await app.api("POST", "/invoices/batch", { invoices })).results;

test("each invoice of a batch has its own result, and the same batch again adds nothing", async () => {
  const app = await startApp();
  const first = await app.api("POST", "/invoices", invoice("known"));
  await app.deliver(await app.addSource(), paymenticPaid("10.00", { externalReferenceId: "paid" }));
  const batch = [
    invoice("new", { customer: "Jan Nowak" }),
    invoice("known"),
    invoice("known", { amount: "11.00" }),
    invoice("known", { mode: "test" }),
    invoice("new"),
    invoice("new", { currency: "EUR" }),
    invoice("fraction", { amount: "1.001" }),
    invoice("unowned", { ownerId: randomUUID() }),
    invoice("paid"),
  ];
  const results = await register(app, batch);
  const refused = (status, message) => ({
    outcome: "refused",
    error: { status, message: expect.stringMatching(message) },
  });
  expect(results).toMatchObject([
    { outcome: "created", invoice: { reference: "new", customer: "Jan Nowak" } },
    { outcome: "known", invoice: first },
    refused(409, /an invoice for 10.00 PLN/),
    { outcome: "created", invoice: { mode: "test" } },
    { outcome: "known", invoice: results[0].invoice },
    refused(409, /has it already/),
    refused(400, /PLN has 2 decimals/),
    refused(422, /ownerId/),
    { outcome: "created", invoice: { status: "paid", paid: "10.00" } },
  ]);
  expect(await register(app, batch)).toEqual(
    results.map((result) => (result.invoice ? { ...result, outcome: "known" } : result)),
  );
  const audited = await app.sql`select subject, details from audit_log where action = 'invoices.create' order by id`;
  expect(audited.map(({ subject }) => subject)).toEqual([first.id, ...[0, 3, 8].map((at) => results[at].invoice.id)]);
  expect(JSON.stringify(audited)).not.toContain("Nowak");
});

test("a batch that is too long, or has a malformed invoice, is refused whole", async () => {
  const app = await startApp();
  const tooMany = Array.from({ length: MAX_BATCH_INVOICES + 1 }, (_, index) => invoice(`FV/${index}`));
  for (const [invoices, message] of [
    [tooMany, /at most 500/],
    [[invoice("a"), invoice("b", { amount: "ten" })], /invoices\.1\.amount/],
  ])
    expect(await app.call("POST", "/invoices/batch", { invoices })).toMatchObject({
      status: 400,
      json: { message: expect.stringMatching(message) },
    });
  expect(await app.list("/invoices")).toEqual([]);
});

test("overlapping batches and their payments, all at once, pay each invoice once", async () => {
  const app = await startApp();
  const source = await app.addSource();
  for (let round = 0; round < 4; round++) {
    const batch = Array.from({ length: 40 }, (_, index) => invoice(`FV/${round}/${index}`));
    for (const { reference } of batch)
      await app.send(source, paymenticPaid("10.00", { externalReferenceId: reference }));
    const [, ...replies] = await Promise.all([
      app.drainInbox(),
      register(app, batch),
      register(app, batch.toReversed()),
    ]);
    expect(replies.flat().filter(({ outcome }) => outcome === "created")).toHaveLength(batch.length);
  }
  expect(await app.sql`select status, matching, count(*)::int from invoices group by 1, 2`).toEqual([
    { status: "paid", matching: false, count: 160 },
  ]);
});
