import type { Scratch } from "@/tools/scratch/installation";

/** Records from anywhere in the archive. Each call of a query gets another. */
export type Sample = Record<
  | "notification"
  | "notificationExternalId"
  | "type"
  | "from"
  | "to"
  | "day"
  | "payment"
  | "externalId"
  | "reference"
  | "part"
  | "amount"
  | "transfer"
  | "message"
  | "seq"
  | "endpoint"
  | "exception"
  | "group"
  | "invoice",
  string
>;

export const drawSamples = ({ sql }: Scratch, count: number) => sql<Sample[]>`
  select n.id as notification, n.external_id as "notificationExternalId", n.type,
    to_char(received_at at time zone 'UTC', 'YYYY-MM-DD"T"HH24:00:00"Z"') as from,
    to_char(received_at at time zone 'UTC' + '1 day', 'YYYY-MM-DD"T"HH24:00:00"Z"') as to,
    to_char(received_at, 'YYYY-MM-DD') as day,
    p.id as payment, p.external_id as "externalId", p.reference, right(p.reference, 7) as part, p.amount::numeric(12, 2)::text,
    (select id from transfers where payment_id = p.id limit 1) as transfer,
    m.id as message, m.seq::text, m.endpoint_id as endpoint, e.id as exception, e.group_id as group,
    coalesce((select id from invoices where id > n.id order by id limit 1), (select id from invoices limit 1)) as invoice
  from (select * from payments where status = 'paid' and reference is not null order by random() limit ${count}) p,
    lateral (select * from notifications where payment_id = p.id limit 1) n,
    lateral (select * from messages where subject_id = p.id limit 1) m,
    lateral (select * from exceptions where p.id is not null order by random() limit 1) e`;

/** Under /api/v1. `{name}` is a field of a sample, and `{name:6}` its first six characters. */
export const PAGE_QUERIES = `
  /overview
  /sources
  /sources/shop
  /sources/shop/balances
  /sources/shop/intake
  /alerts/status
  /notifications
  /notifications?cursor={notification}
  /notifications?source=rare
  /notifications?source=cards&cursor={notification}
  /notifications?state=exception
  /notifications?state=retrying
  /notifications?state=applied&cursor={notification}
  /notifications?type={type}
  /notifications?type=unheard-of
  /notifications?type={type}&state=ignored
  /notifications?type={type}&state=exception
  /notifications?type=charge.refunded&state=exception
  /notifications?from={from}&to={to}
  /notifications?source=rare&state=applied&from={from}&to={to}
  /notifications?payment={payment}
  /notifications?q={notificationExternalId}
  /notifications?q={reference}
  /notifications?q={reference:8}
  /notifications?q={amount}
  /notifications?q=ORDER
  /notifications?q=evt_
  /notifications?q=ORDER&state=exception
  /notifications?q=ORDER&source=rare
  /notifications?q=nothing-like-it
  /notifications/{notification}
  /notifications/{notification}/content
  /notification-counts
  /notification-counts?from={from}
  /notification-counts?from={from}&to={to}&state=exception
  /notification-types
  /payments
  /payments?cursor={payment}
  /payments?source=rare
  /payments?from={from}&to={to}
  /payments?status=failed&cursor={payment}
  /payments?status=canceled
  /payments?q={externalId}
  /payments?q={reference}
  /payments?q={reference:8}
  /payments?q={amount}
  /payments?q=ORDER
  /payments?q=ORDER&status=canceled
  /payments?q=ORDER&source=rare
  /payments?q=nobody@example.com
  /payments?q=nowak
  /payments?reference={reference}
  /payments/{payment}
  /payments/{payment}/story
  /search?q={externalId}
  /search?q={reference}
  /search?q={notification}
  /search?q=ORDER
  /search?q={part}
  /search?q=nowak
  /search?q=anna.rossi@example.com
  /search?q=team
  /search?q={amount}
  /search?q={amount}+CHF
  /endpoints
  /endpoints/{endpoint}
  /outbox
  /messages
  /messages?cursor={seq}
  /messages?state=delivered
  /messages?state=undelivered
  /messages?q={reference}
  /messages/{message}
  /exceptions
  /exceptions?view=overdue
  /exceptions?view=snoozed
  /exceptions?status=closed
  /exceptions?source=rare
  /exceptions?payment={payment}
  /exceptions/{exception}
  /exception-groups
  /exception-groups/{group}
  /exception-counts
  /exception-ageing
  /invoices
  /invoices?cursor={invoice}
  /invoices?status=overdue
  /invoices?q={reference:8}
  /invoices?q=ORDER
  /invoices/{invoice}
  /ledger/trial-balance
  /ledger/transfers
  /ledger/transfers?first={day}&last={day}
  /ledger/transfers?source=rare
  /ledger/transfers?kind=dispute
  /ledger/transfers?account=write_offs
  /ledger/transfers?currency=CHF
  /ledger/transfers/{transfer}
  /months`
  .trim()
  .split(/\s+/);

export const fillIn = (query: string, sample: Sample): string =>
  query.replace(/\{(\w+)(?::(\d+))?\}/g, (_, name: keyof Sample, length?: string) =>
    encodeURIComponent(sample[name].slice(0, length ? Number(length) : undefined)),
  );
