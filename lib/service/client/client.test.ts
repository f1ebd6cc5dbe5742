// Builds the client as the package does, and uses it as an app would: through the compiler, and against the server.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { Webhook } from "standardwebhooks";
import ts from "typescript";
import { afterAll, expect, test } from "vitest";
import { paymenticTransaction } from "@/lib/providers/paymentic/samples";
import { buildClient } from "@/scripts/build-client.mjs";
import { startApp } from "@/testing/app";
import { addEndpoint, send } from "@/testing/outbox";

const scratch = path.join(import.meta.dirname, "../../../scratch");
mkdirSync(scratch, { recursive: true });
const folder = mkdtempSync(path.join(scratch, "client-"));
afterAll(() => rmSync(folder, { recursive: true }));
await buildClient(folder);
const { allRows, createClient, MessageError, verifyMessage } = await import(path.join(folder, "index.js"));

const AN_APP = `
import { allRows, createClient, verifyMessage, type components, type Invoice, type Payment } from "./index.js";
const quittance = createClient({ url: "https://pay.example.com", key: "k" });

const payments: Payment[] = (await quittance.payments.list({ status: "paid" })).data;
const generated: components["schemas"]["Payment"][] = payments;
for await (const { amount } of allRows(quittance.payments.list, { source: "shop" })) amount.toUpperCase();
const invoice: Invoice = await quittance.invoices.create({ reference: "1", amount: "1", currency: "EUR", mode: "live" });
await quittance.wallets.debit({ id: "w", amount: "1", idempotencyKey: "k" });
await quittance.sources.list();
const stored = await quittance.files.upload({ file: new File([""], "a.csv") });
(await quittance.files.download({ id: stored.id })).body;

const message = await verifyMessage("", new Headers(), "");
if (message.type === "payment.paid") payments.push(message.data);
if (message.type === "top_up.settled") message.data.balance.toUpperCase() + message.data.revision.toFixed();

// @ts-expect-error
await quittance.payments.list({ state: "paid" });
// @ts-expect-error
await quittance.payments.list({ status: "done" });
// @ts-expect-error
await quittance.payments.get();
// @ts-expect-error
await quittance.invoices.create({ reference: "1", amount: 1, currency: "EUR", mode: "live" });
// @ts-expect-error
await quittance.wallets.debit({ id: "w", amount: "1" });
// @ts-expect-error
invoice.nothing;
// @ts-expect-error
if (message.type === "payment.paid") message.data.balance;
`;

test("its types admit an app's calls and refuse its mistakes", () => {
  const file = path.join(folder, "app.mts");
  writeFileSync(file, AN_APP);
  const program = ts.createProgram([file], {
    strict: true,
    noEmit: true,
    skipDefaultLibCheck: true,
    types: [],
    module: ts.ModuleKind.NodeNext,
    target: ts.ScriptTarget.ES2022,
  });
  const faults = ts
    .getPreEmitDiagnostics(program)
    .map(
      (fault) =>
        `${fault.file?.text.slice(fault.start, fault.start + 60)}: ${ts.flattenDiagnosticMessageText(fault.messageText, "\n")}`,
    );
  expect(faults).toEqual([]);
});

test("it reads, pages, writes once, uploads, downloads and reports a refusal", async () => {
  const app = await startApp();
  const quittance = createClient({ url: app.url, key: app.key });
  const source = await app.addSource();
  await app.deliver(source, ...["A", "B", "C"].map((id) => paymenticTransaction(id, "PAID", "10.00")));

  const ids = [];
  const filter = { source: source.slug, from: "2020-01-01T00:00:00+01:00", limit: 2, status: undefined };
  for await (const { externalId } of allRows(quittance.payments.list, filter)) ids.push(externalId);
  expect(ids.sort()).toEqual(["A", "B", "C"]);

  const create = () => quittance.keys.create({ name: "once", role: "app" }, { requestId: "r1" });
  const [made, again] = [await create(), await create()];
  expect(again).toEqual(made);
  const stored = await quittance.files.upload({ file: new File(["zażółć"], "a.txt") });
  expect(await (await quittance.files.download({ id: stored.id })).text()).toBe("zażółć");

  const { id } = await quittance.wallets.create({ reference: "w", currency: "USD", mode: "test" });
  await expect(quittance.wallets.debit({ id, amount: "1", idempotencyKey: "k" })).rejects.toMatchObject({
    name: "QuittanceError",
    status: 402,
    data: { code: "insufficient_funds" },
  });
  await expect(quittance.payments.get({ id: "" })).rejects.toThrow("id: is required");
});

test("a message is trusted only as it was signed, and only for five minutes", async () => {
  const app = await startApp();
  const endpoint = await addEndpoint(app);
  await app.deliver(await app.addSource(), paymenticTransaction("Ż", "PAID", "10.00"));
  await send(app);
  const [{ id, body, headers }] = endpoint.requests;
  const { secret } = endpoint;

  expect(await verifyMessage(Buffer.from(body), headers, secret)).toMatchObject({ type: "payment.paid" });
  expect(await verifyMessage(body, new Headers(headers), secret)).toEqual(JSON.parse(body));
  const old = new Date(Date.now() - 6 * 60_000);
  const stale = {
    ...headers,
    "webhook-timestamp": String(Math.floor(old.getTime() / 1000)),
    "webhook-signature": new Webhook(secret).sign(id, old, body),
  };
  for (const forged of [
    [body.replace("10.00", "90.00"), headers, secret],
    [body, headers, "whsec_b3RoZXI="],
    [body, {}, secret],
    [body, stale, secret],
  ])
    await expect(verifyMessage(...forged)).rejects.toThrow(MessageError);
});
