// The records that an archive is copied from, all really processed: the demo's history, which has some of every kind,
// and then a busy minute.
import assert from "node:assert/strict";
import { createRouterClient } from "@orpc/server";
import { transaction } from "@/lib/kernel/context";
import { DAY_MS } from "@/lib/kernel/durations";
import { createKey } from "@/lib/oversight/auth/keys";
import { mangled } from "@/lib/oversight/samples/mishaps";
import type { Story } from "@/lib/oversight/samples/stories";
import { router } from "@/lib/service/operations/router";
import { mt940 } from "@/tools/fake-providers/bank-files";
import type { Scratch } from "@/tools/scratch/installation";
import { until } from "@/tools/scratch/until";
import { inventMonth, invoiceFile } from "./bank-month";
import { sendAll } from "./load";
import type { Originals } from "./multiply";
import { addEndpoint, startReceiver } from "./receiver";
import { adminOf } from "./sides";
import { addShop, checkBooks, drained, makeTraffic, requestOf } from "./traffic";

/** With the demo's, about 10,000 notifications. The last source is the rare one. */
const SOURCES: [slug: string, provider: string, payments: number][] = [
  ["shop", "paymentic", 2200],
  ["cards", "stripe", 500],
  ["rare", "adyen", 5],
];
const INVALID_EVERY = 100;
const INVOICED_EVERY = 20;
const WALLETS = 100;
const DEBITS_EACH = 10;
const GAPS = 200;
const BANK = { invoices: 150, lines: 500, setAside: 50, account: "PL27114020040000300201355387" };

type Client = Scratch["client"];

const none = ({ sql }: Scratch, rows: string) =>
  until(`no ${rows}`, async () => (await sql.unsafe(`select from ${rows} limit 1`)).length === 0, { limitMs: 120_000 });

async function clientOf(scratch: Scratch, role: "app" | "finance"): Promise<Client> {
  const { ctx, sql } = scratch;
  const [person] = await sql<{ id: string }[]>`select id from users where role = ${role}`;
  const actor = person ? { userId: person.id, role } : await adminOf(scratch);
  const { key } = await transaction(ctx, (tx) => createKey(tx, actor, { name: "Seed", role }));
  return createRouterClient(router, { context: { ctx, headers: { authorization: `Bearer ${key}` } } });
}

async function trade(scratch: Scratch, app: Client, [slug, provider, payments]: (typeof SOURCES)[number]) {
  const shop = await addShop(scratch, provider, slug);
  const traffic = makeTraffic(shop, payments);
  for (const { reference, amount, currency } of traffic.stories.filter((_, index) => index % INVOICED_EVERY === 0))
    await app.invoices.create({ reference, amount, currency, mode: "live" });
  for (let index = 0; index < payments; index += INVALID_EVERY)
    traffic.requests.push(requestOf(shop, mangled(provider, index)));
  await sendAll(scratch.port, traffic.requests);
  await drained(scratch);
  await checkBooks(scratch, shop, traffic);
  return traffic.stories;
}

async function useWallet(app: Client, index: number): Promise<void> {
  const { id } = await app.wallets.create({ reference: `customer-${70_123 + index}`, currency: "USD", mode: "live" });
  await app.wallets.credit({ id, amount: "5.00", reason: "Welcome credit", idempotencyKey: "welcome" });
  const debits = Array.from({ length: DEBITS_EACH }, (_, use) => `job-${use}`).map((job) => ({
    amount: "0.25",
    reason: "SMS",
    usageReference: job,
    idempotencyKey: job,
  }));
  await app.wallets.debitBatch({ id, debits });
}

/** The statement has the shop's payments, and some of two days ago that never came. */
async function reconcile(scratch: Scratch, stories: Story[]): Promise<string> {
  const ago = (days: number) => new Date(Date.now() - days * DAY_MS).toISOString();
  await scratch.sql`update sources set books_start_at = ${ago(400)} where slug = 'shop'`;
  const rows = [
    "id,amount,currency,status,date,reference",
    ...stories.map((story) =>
      [
        story.externalId,
        story.amount,
        story.currency,
        story.status,
        story.startsAt.toISOString(),
        story.reference,
      ].join(),
    ),
    ...Array.from(
      { length: GAPS },
      (_, index) => `LOST-${index}-0000000000,${10 + index}.00,PLN,paid,${ago(2)},ZAM-${41_023 + index}`,
    ),
  ];
  const file = new File([rows.join("\n")], "statement.csv");
  const { id } = await scratch.client.reconciliations.create({ source: "shop", file, from: ago(3), to: ago(0) });
  await none(scratch, "reconciliations where status = 'running'");
  const { summary, error } = await scratch.client.reconciliations.get({ id });
  assert.ok(summary && summary.gaps >= GAPS, error ?? JSON.stringify(summary));
  return id;
}

async function readBankStatement(scratch: Scratch, finance: Client): Promise<void> {
  const { invoices, days } = inventMonth(1, BANK.invoices, BANK.lines);
  await finance.invoices.importFile({ file: new File([invoiceFile(invoices)], "invoices.csv"), mode: "live" });
  await finance.bankStatements.create({ file: new File([mt940({ ...days, account: BANK.account })], "month.sta") });
  await none(scratch, "bank_statements where status = 'running' or asks");
  const [{ id = "" } = {}] = await scratch.sql<
    { id: string }[]
  >`select proposal_id as id from bank_statements order by bank_statements.id desc`;
  await scratch.client.approvals.approve({ id, reason: "The bank shows the same balance." });
  await none(scratch, "bank_lines where due");
  const { data } = await finance.bankLines.list({ state: "unmatched", limit: BANK.setAside });
  for (const line of data) await finance.bankLines.setAside({ id: line.id, reason: "Wages", evidence: "The payroll" });
  await drained(scratch);
}

/** For an installation that has the demo's history. */
export async function addBusyMinute(scratch: Scratch): Promise<Originals> {
  const { url, close } = await startReceiver();
  const { id: endpoint } = await addEndpoint(scratch, url);
  const [app, finance] = [await clientOf(scratch, "app"), await clientOf(scratch, "finance")];
  const server = await scratch.startServer();
  const firstMs = Date.now();
  const stories = [];
  for (const source of SOURCES) stories.push(await trade(scratch, app, source));
  for (let index = 0; index < WALLETS; index++) await useWallet(app, index);
  const busy = await app.wallets.create({ reference: "busy", currency: "USD", mode: "live" });
  const run = await reconcile(scratch, stories[0] ?? []);
  await readBankStatement(scratch, finance);
  await none(scratch, `backlog where endpoint_id = '${endpoint}'`);
  const lastMs = Date.now();
  await server.stop();
  close();
  return { firstMs, lastMs, growing: [run, busy.id] };
}
