// Records from anywhere in an archive. Each call of a query gets others.
import assert from "node:assert/strict";
import type { Scratch } from "@/tools/scratch/installation";

export type Sample = Record<string, string>;

const ISO_HOUR = `'YYYY-MM-DD"T"HH24:00:00"Z"'`;
/** Spares sorting a whole large table. */
const SOME_PAYMENTS = `payments tablesample system (
  (select least(100, 1e6 / reltuples) from pg_class where oid = 'payments'::regclass))`;

/** Each gives some of a sample's fields. */
const DRAWS = [
  `select n.id as notification, n.external_id as "notificationExternalId", n.type,
    to_char(received_at at time zone 'UTC', ${ISO_HOUR}) as from,
    to_char(received_at at time zone 'UTC' + '1 day', ${ISO_HOUR}) as to, to_char(received_at, 'YYYY-MM-DD') as day,
    p.id as payment, p.external_id as "externalId", p.reference, right(p.reference, 7) as part, p.amount::numeric(12, 2)::text,
    t.id as transfer, m.id as message, m.seq::text, m.endpoint_id as endpoint
  from (select * from ${SOME_PAYMENTS} where status = 'paid' and reference like 'ORDER%' order by random() limit 500) p,
    lateral (select * from notifications where payment_id = p.id and origin = 'webhook' limit 1) n,
    lateral (select * from transfers where payment_id = p.id limit 1) t,
    lateral (select * from messages where subject_id = p.id limit 1) m`,
  `select id as "customersPayment", email, particulars ->> 'customerName' as name from ${SOME_PAYMENTS}
  where status = 'paid' and email is not null and particulars ->> 'customerName' is not null`,
  "select to_char(now() - interval '1 month', 'YYYY-MM') as month",
  "select id as exception, group_id as group from exceptions",
  "select id as invoice from invoices",
  "select customer from invoices where customer is not null",
  "select id as proposal from proposals",
  `select id as "pendingProposal" from proposals join waiting_subjects on proposal_id = id`,
  "select id as decision from decisions",
  "select id as replay from bulk_replays",
  "select id as rejection from rejections",
  "select id as run from reconciliations where status = 'done'",
  `select reconciliation_id as "largeRun" from reconciliation_gaps group by 1 order by count(*) desc limit 1`,
  `select id as gap, external_id as "gapExternalId" from gaps`,
  "select id as comparison from shadow_comparisons",
  `select id as payout, external_id as "payoutExternalId" from payouts`,
  `select id as "largePayout" from payouts join payout_items using (batch) group by 1 order by count(*) desc limit 1`,
  "select id as line, account_id as account, statement_id as statement from bank_lines",
  `select id as "unmatchedLine" from bank_lines where state = 'unmatched' and amount > 0`,
  `select id as wallet, reference as "walletReference" from wallets`,
  `select id as "busyWallet" from wallets where reference = 'busy'`,
  "select id as hold from holds",
  `select id as "topUp" from top_ups`,
  "select id as verification from verifications",
];

export async function drawSamples({ sql }: Pick<Scratch, "sql">, count: number): Promise<Sample[]> {
  const samples = Array.from({ length: count }, (): Sample => ({}));
  for (const draw of DRAWS) {
    const rows = await sql.unsafe<Sample[]>(`select * from (${draw}) drawn order by random() limit ${count}`);
    for (const [index, sample] of samples.entries()) Object.assign(sample, rows[index % rows.length]);
  }
  return samples;
}

export const fillIn = (query: string, sample: Sample): string =>
  query.replace(/\{(\w+)(?::(\d+))?\}/g, (_, name: string, length?: string) => {
    const value = sample[name];
    assert.ok(value, `The archive has no ${name}.`);
    return encodeURIComponent(value.slice(0, length ? Number(length) : undefined));
  });
