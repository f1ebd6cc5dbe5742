import { expect, test } from "vitest";
import { transaction } from "@/lib/kernel/context";
import { HOUR_MS, MINUTE_MS } from "@/lib/kernel/durations";
import { paymenticPaid } from "@/lib/providers/paymentic/samples";
import { mollieCall, molliePayment } from "@/lib/providers/mollie/samples";
import { standardMessage } from "@/lib/providers/standard/samples";
import { storeFile } from "@/lib/registers/files/store";
import { replayMessage } from "@/lib/registers/outbox/messages/replay";
import { startApp } from "@/testing/app";
import { GROUNDS, openExceptions } from "@/testing/exceptions";
import { connectSource } from "@/testing/fake-account";
import { addEndpoint, send } from "@/testing/outbox";
import { HEADER, row, startReconciling, transactionAt } from "@/testing/reconciliation";
import { dropMarkedBodies } from "./drop-marked";
import { searchBodies } from "./erase";

test("an erasure reaches what names an order and was never booked, and says which files it left", async () => {
  const app = await startApp();
  const source = await app.addSource();
  const order = (amount, externalReferenceId) => paymenticPaid(amount, { externalReferenceId });
  await app.deliver(source, order("ten", "FV/7/2027"), order("ten", "FV/7/20271"));
  for (const reference of ["FV/7/2027", "FV/8/2027"])
    await app.send({ ...source, secret: "another" }, order("5.00", reference));
  const uploads = { "theirs.csv": "id,order\n1,FV/7/2027\n", "others.csv": "1,FV/7/20271\n", "scan.pdf": "%PDF-1.7" };
  for (const [name, text] of Object.entries(uploads))
    await transaction(app.ctx, (tx) => storeFile(tx, app.adminId, new Blob([text]), name));

  const { id } = await app.api("POST", "/erasures", { references: ["FV/7/2027"], reason: "Request 7" });
  const erasure = async () => (await app.work(), app.api("GET", `/erasures/${id}`));
  expect(await erasure()).toMatchObject({ status: "waiting", waiting: 1 });
  const ids = (await openExceptions(app)).map((exception) => exception.id);
  await app.api("POST", "/exceptions/close", { ids, resolution: "dismissed", ...GROUNDS });
  expect(await erasure()).toMatchObject({
    status: "done",
    erased: 1,
    filesLeft: [{ name: "theirs.csv" }],
    filesUnsearched: 1,
  });
  const left =
    await app.sql`select body from receipts where body is not null union all select body from rejections where length(body) > 0`;
  expect(left.map(({ body }) => JSON.parse(body.toString()).externalReferenceId)).toEqual(["FV/7/20271", "FV/8/2027"]);
  app.clock.advance(5 * MINUTE_MS);
  await app.work();
  expect(await openExceptions(app)).toMatchObject([{ kind: "source_rejecting", amount: "10.00" }]);
});

test("a copy whose replay is being committed keeps its body until it is sent", async () => {
  const app = await startApp();
  const endpoint = await addEndpoint(app, undefined, { originals: true });
  await app.deliver(await app.addSource("standard"), standardMessage({ email: "ann@example.com" }));
  await send(app);
  await app.api("POST", "/erasures", { email: "ann@example.com", reason: "Request 7" });
  while (await searchBodies(app.ctx));

  let dropping;
  await transaction(app.ctx, async (tx) => {
    await replayMessage(tx, { userId: app.adminId, role: "admin" }, endpoint.requests[0].id, "Once more");
    dropping = dropMarkedBodies(app.newContext());
    const waiting = () =>
      app.sql`select from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'`;
    await expect.poll(waiting, { timeout: 20_000 }).toHaveLength(1);
  });
  await dropping;
  await send(app);
  expect(endpoint.requests.map(({ body }) => body)).toEqual(Array(2).fill(expect.stringContaining("ann@example.com")));
});

test("an open gap's record loses the customer, and can still be applied", async () => {
  const app = await startReconciling();
  const customers = ["ann", "bob"].map((name) => transactionAt(name, { customerEmail: `${name}@example.com` }));
  const source = await app.addPulledSource(customers);
  const { gaps } = await app.reconcile(source);
  await app.api("POST", "/erasures", { email: "ann@example.com", reason: "Request 7" });
  await app.work();
  expect(await app.sql`select external_id from gaps where official::text like '%@example.com%'`).toEqual([
    { external_id: "bob" },
  ]);
  await app.apply(...gaps);
  expect(await app.balances(source)).toEqual(["PLN 20.00 received"]);
});

/** Every table but the uploaded files, whether it holds the text as it is or as bytes. */
async function tablesWith(app, text) {
  const found = [];
  const hex = Buffer.from(text).toString("hex");
  for (const {
    name,
  } of await app.sql`select tablename as name from pg_tables where schemaname = 'public' order by 1`) {
    const rows = await app.sql`select from ${app.sql(name)} t where t::text ~* ${`${text}|${hex}`}`;
    if (rows.length > 0 && name !== "file_chunks") found.push(name);
  }
  return found;
}

test("an erasure waits for the requests that are held, and reaches what becomes of them", async () => {
  const app = await startApp();
  const { source, account } = await connectSource(app, "mollie");
  const payment = molliePayment("60.00", { metadata: { buyer: "ann@example.com" } }, app.clock.now());
  account.objects.push(payment);
  account.api.interfere = () => ({ status: 503, body: {} });
  await app.deliver(source, mollieCall(payment));
  await app.deliver(await app.addSource("standard"), standardMessage({ email: "ann@example.com" }));
  const { id } = await app.api("POST", "/erasures", { email: "ann@example.com", reason: "Request 7" });
  const erasure = async () => (await app.work(), app.api("GET", `/erasures/${id}`));
  expect(await erasure()).toMatchObject({ status: "waiting", erased: 1 });

  account.api.interfere = undefined;
  app.clock.advance(HOUR_MS);
  await app.drainInbox();
  expect(await erasure()).toMatchObject({ status: "done", erased: 2 });
  expect(await app.list("/payments", { source: source.slug })).toMatchObject([{ received: "60.00" }]);
  expect(await tablesWith(app, "ann@example.com")).toEqual([]);
});

test("what people wrote on a customer's exceptions is erased, and the history stays append-only", async () => {
  const app = await startApp();
  await addEndpoint(app, undefined, { types: ["exception.opened"] });
  const source = await app.addSource();
  const ids = {};
  for (const name of ["Kowalska", "Nowak"]) {
    const reference = `order-${name.length}`;
    await app.deliver(source, paymenticPaid("5.00", { externalReferenceId: reference }));
    const [{ id: paymentId }] = await app.list("/payments", { reference });
    ids[name] = (await app.api("POST", "/exceptions", { paymentId, cause: `Ring "Ms ${name}"` })).id;
    await app.api("POST", `/exceptions/${ids[name]}/comments`, { text: `Ms ${name} is away` });
  }
  await app.work();
  await app.api("POST", "/erasures", { references: ["order-8"], reason: "Request 7" });
  await app.work();
  expect(await tablesWith(app, "Kowalska")).toEqual([]);
  expect(await tablesWith(app, "Nowak")).toEqual(["exception_events", "exceptions", "messages"]);
  expect(await app.api("GET", `/exceptions/${ids.Kowalska}`)).toMatchObject({ status: "open", history: [{}, {}] });
  for (const change of ["set note = 'Other words'", "set note = null", "set user_id = null"])
    await expect(app.sql.unsafe(`update exception_events ${change}`)).rejects.toThrow("append-only");
  await expect(app.sql`delete from exception_events`).rejects.toThrow("append-only");
});

test("nothing that is kept of statements' rows names an erased customer", async () => {
  const app = await startReconciling();
  const source = await app.addSource();
  const file = (amount) => `${HEADER},email\n${row("LOST", amount)},ann@example.com`;
  for (const amount of ["10.00", "11.00"]) await app.reconcile(source, file(amount));
  expect(await tablesWith(app, "ann@example.com")).toEqual(["gaps"]);
  await app.api("POST", "/erasures", { email: "ann@example.com", reason: "Request 7" });
  await app.work();
  expect(await tablesWith(app, "ann@example.com")).toEqual([]);
});
