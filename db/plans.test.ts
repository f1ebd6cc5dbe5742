// Some queries are worded to keep the planner on one index. Each test gives it the statistics that would mislead it.
import { expect, test } from "vitest";
import { paymenticPaid } from "@/lib/providers/paymentic/samples";
import { startApp } from "@/testing/app";
import { addEndpoint } from "@/testing/outbox";
import { copyRow, explainReads, recordStatements } from "@/testing/plans";
import { addWallet } from "@/testing/wallets";

const MANY = 2000;
const NEW_ID = "gen_random_uuid()";
/** Makes the index on it a level deeper than its rivals, as it is in a large table. */
const LONG_ID = "repeat(md5(n::text), 6)";
/** Sorts after every id that the product makes, as a later row's does. */
const LATER_ID = "'ffffffff' || lpad(n::text, 24, '0')";

test("a provider's id is one probe, even when the statistics say that each source has one row", async () => {
  const app = await startApp();
  await app.deliver(await app.addSource(), paymenticPaid("1.00"));
  const source = await app.addSource();
  await app.deliver(source, paymenticPaid("1.00"));
  await app.sql`analyze notifications, payments`;
  for (const table of ["notifications", "payments"])
    await copyRow(app.sql, table, `source_id = ${source.id}`, MANY, { id: NEW_ID, external_id: LONG_ID });

  const statements = await recordStatements(app.ctx, () => app.deliver(source, paymenticPaid("2.00")));
  // Sent again, the statement finds its notification stored and writes the same receipt.
  await app.sql`delete from receipts`;
  expect.soft(await explainReads(app.sql, statements, /with incoming as/, "notifications")).toEqual({
    paths: ["notifications_delivery_identity"],
    rows: 1,
  });
  const locking = await explainReads(app.sql, statements, /from "payments" where id = any\(array/, "payments");
  expect.soft(locking.paths).toContain("payments_business_identity");
  expect.soft(locking.rows).toBe(2);
});

test("a payment's notifications are found by index, even before the table has statistics", async () => {
  const app = await startApp();
  const source = await app.addSource();
  await app.deliver(source, paymenticPaid("1.00"));
  await copyRow(app.sql, "notifications", "true", MANY, { id: NEW_ID, external_id: "n", payment_id: NEW_ID });
  const batch = Array.from({ length: 60 }, () => paymenticPaid("2.00"));
  await app.deliver(source, ...batch);
  await app.sql`update notifications set state = 'queued', due_at = received_at where external_id !~ '^[0-9]+$'`;

  const statements = await recordStatements(app.ctx, () => app.drainInbox());
  expect(await explainReads(app.sql, statements, /awaits_payment as waits/, "notifications")).toEqual({
    paths: ["notifications_by_payment"],
    rows: batch.length + 1,
  });
});

test("a batch is finished by one probe for each, even when the statistics know no lease", async () => {
  const app = await startApp();
  const source = await app.addSource();
  await app.deliver(source, paymenticPaid("1.00"));
  await copyRow(app.sql, "notifications", "true", MANY, { id: NEW_ID, external_id: "n" });
  await app.sql`analyze notifications`;
  const batch = Array.from({ length: 60 }, () => paymenticPaid("2.00"));
  await Promise.all(batch.map((one) => app.send(source, one)));

  const statements = await recordStatements(app.ctx, () => app.drainInbox());
  const { paths } = await explainReads(app.sql, statements, /update "notifications" set .* given/, "notifications");
  expect(paths).toEqual(["notifications_pkey"]);
});

test("a page of the inbox in one state reads no row in another, even when the statistics call that state common", async () => {
  const app = await startApp();
  const source = await app.addSource();
  await app.deliver(source, paymenticPaid("1.00"));
  await copyRow(app.sql, "notifications", "true", MANY, { id: LATER_ID, external_id: "n" });
  await app.sql`analyze notifications`;
  await app.sql`update notifications set state = 'ignored' where id::text like 'ffffffff%'`;

  const statements = await recordStatements(app.ctx, () => app.api("GET", "/notifications?state=applied"));
  const { paths, rows } = await explainReads(app.sql, statements, /as wanted, lateral/, "notifications");
  expect(paths).toContain("notifications_by_state");
  expect(rows).toBeLessThan(10);
});

test("an idempotency key is one probe, even in the one busy wallet among many quiet ones", async () => {
  const app = await startApp();
  const wallet = await addWallet(app, "10.00");
  const own = `wallet_id = '${wallet.id}'`;
  await app.sql`alter table wallet_entries disable trigger user`;
  await copyRow(app.sql, "wallet_entries", own, MANY, { id: NEW_ID, wallet_id: NEW_ID, idempotency_key: "n" });
  await app.sql`analyze wallet_entries`;
  await copyRow(app.sql, "wallet_entries", own, MANY, { id: NEW_ID, sequence: "n + 100", idempotency_key: "n" });
  await app.sql`alter table wallet_entries enable trigger user`;

  const statements = await recordStatements(app.ctx, () => wallet.post("credits", "1.00"));
  expect(await explainReads(app.sql, statements, /from "wallet_entries" where ctid/, "wallet_entries")).toEqual({
    paths: ["Tid Scan", "wallet_entries_idempotency"],
    rows: 2,
  });
});

test("what supersedes a message is sought among its subject's, even on an endpoint that is newer than the statistics", async () => {
  const app = await startApp();
  const source = await app.addSource();
  const fill = async (firstSeq) => {
    const endpoint = await addEndpoint(app);
    await app.deliver(source, paymenticPaid("1.00"));
    const copy = { id: NEW_ID, seq: `n + ${firstSeq}`, subject_id: NEW_ID };
    const [message] = await endpoint.messages();
    await copyRow(app.sql, "messages", `id = '${message.id}'`, MANY, copy);
    return message;
  };
  await fill(MANY);
  await app.sql`analyze messages`;
  const message = await fill(2 * MANY);

  const statements = await recordStatements(app.ctx, () => app.api("GET", `/messages/${message.id}`));
  expect(await explainReads(app.sql, statements, /\) related/, "messages")).toEqual({
    paths: ["messages_by_subject"],
    rows: 2,
  });
});
