// Holds the database, and what the app was told, to the accounts that the provider and the customers kept.
import { verify } from "@/lib/oversight/verification/run";
import { OPENING_CENTS, type Customers } from "./customers";
import { centsOf } from "./findings";
import { numberOf, SHOP, STATUSES, type Provider } from "./provider";
import type { Receiver } from "./receiver";
import type { Stage } from "./stage";

const ROWS_AT_ONCE = 10_000;

export async function judgeNotifications({ scratch: { sql }, findings }: Stage, provider: Provider): Promise<void> {
  const stored = new Uint8Array(provider.total);
  const pages = sql`
    select external_id, state from notifications
    where origin = 'webhook' and source_id = (select id from sources where slug = ${SHOP})`.cursor(ROWS_AT_ONCE);
  for await (const rows of pages)
    for (const { external_id: id, state } of rows) {
      stored[numberOf(id)]++;
      if (state !== "applied" && state !== "unchanged") findings.add("stuck", `Notification ${id} is ${state}`);
    }
  stored.forEach((count, number) => {
    if (count !== provider.acknowledged[number])
      findings.compare(`The count of notification N-${number}`, count, provider.acknowledged[number]);
  });
}

export async function judgePayments({ scratch: { sql }, findings }: Stage, provider: Provider, receiver: Receiver) {
  const seen = new Uint8Array(provider.payments);
  const pages = sql`
    select external_id, status, received, refunded, revision, booked_in, booked_out from payments left join (
      select payment_id, sum(amount) filter (where debit = 'provider_balance') as booked_in,
        sum(amount) filter (where credit = 'provider_balance') as booked_out
      from transfers group by 1
    ) booked on payment_id = id
    where source_id = (select id from sources where slug = ${SHOP})`.cursor(ROWS_AT_ONCE);
  for await (const rows of pages)
    for (const row of rows) {
      const [id, number] = [row.external_id, numberOf(row.external_id)];
      const [status, received, refunded] = [provider.status, provider.received, provider.refunded].map(
        (of) => of[number],
      );
      seen[number]++;
      if (row.status !== STATUSES[status]) findings.add("wrong", `${id} is ${row.status}, not ${STATUSES[status]}`);
      findings.compare(`What ${id} received`, centsOf(row.received), received);
      findings.compare(`What ${id} refunded`, centsOf(row.refunded), refunded);
      findings.compare(`What the ledger took in for ${id}`, centsOf(row.booked_in), received);
      findings.compare(`What the ledger gave back for ${id}`, centsOf(row.booked_out), refunded);
      findings.compare(`The last revision that the app got of ${id}`, receiver.revision[number], row.revision);
      if (receiver.status[number] !== status || receiver.refunded[number] !== refunded)
        findings.add("wrong", `The app's last message about ${id} is not how it ended`);
    }
  seen.forEach((count, number) => findings.compare(`The count of payment T-${number}`, count, 1));
}

export async function judgeWallets({ scratch: { sql }, findings }: Stage, customers: Customers, receiver: Receiver) {
  for (const { id, customer, debits, debited } of customers.wallets) {
    const charges = customers.charges.filter((charge) => charge.customer === customer);
    const charged = charges.reduce((sum, { amount_received: cents }) => sum + cents, 0);
    const keys = new Set(charges.map(({ metadata }) => metadata.quittance_top_up));
    const [row] = await sql`
      select balance, revision,
        (select count(*)::int from wallet_entries where wallet_id = ${id} and kind = 'debit') as debits,
        (select count(*)::int from wallet_entries where wallet_id = ${id} and kind = 'top_up') as top_ups
      from wallets where id = ${id}`;
    findings.compare(`The count of charges to ${customer}`, charges.length, keys.size);
    findings.compare(`The count of top-ups credited to ${customer}`, row.top_ups, keys.size);
    findings.compare(`The count of debits of ${customer}`, row.debits, debits);
    findings.compare(
      `The last revision that the app got of ${customer}`,
      receiver.walletRevisions.get(id) ?? 0,
      row.revision,
    );
    const balance = OPENING_CENTS + charged - debited;
    if (centsOf(row.balance) !== balance) findings.add("wrong", `${customer} has ${row.balance}, not ${balance} cents`);
    for (const key of keys)
      if (!receiver.settled.has(key)) findings.add("lost", `The app never heard of top-up ${key}`);
  }
}

/** Whatever the database's clock has said, nothing may be dated outside the run. */
export async function judgeDates({ scratch: { sql }, findings }: Stage, began: Date): Promise<void> {
  const outside = (column: string) =>
    sql`${sql(column)} not between ${began}::timestamptz - interval '1 min' and now() + interval '1 min'`;
  const rows = await sql`
    select 'Ledger entry ' || key as what, recorded_at as at from transfers where ${outside("recorded_at")}
    union all select 'Wallet entry ' || id, at from wallet_entries where ${outside("at")}
    union all select 'Notification ' || external_id, received_at from notifications where ${outside("received_at")}`;
  for (const { what, at } of rows) findings.add("wrong", `${what} is dated ${at.toISOString()}`);
}

/** The product's own checks, last. */
export async function judgeBooks({ scratch: { ctx }, findings }: Stage): Promise<void> {
  const { results } = await verify(ctx, undefined, { rests: false });
  for (const { record, fault } of results.flatMap((result) => result.findings))
    findings.add("unverified", `${record}: ${fault}`);
}
