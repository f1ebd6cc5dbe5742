// A job that books one notification, written the usual way: prepared statements, one row at a time, and pipelined.
// Quittance's own statements are made for sets, and would cost such a job three times as much. Its rules are shared.
import { getTableColumns } from "drizzle-orm";
import { toSnakeCase } from "drizzle-orm/casing";
import postgres, { type Sql, type TransactionSql } from "postgres";
import { databaseOn, type DatabaseTransaction } from "@/db/client";
import { toDecimal } from "@/db/micros";
import { payments, type Payment } from "@/db/schema/payments";
import type { Source } from "@/db/schema/sources";
import { askForDoubleCheck } from "@/lib/books/booking/cases/double-payments";
import { saveCases } from "@/lib/books/booking/cases/save-cases";
import { aliasesOf } from "@/lib/books/payments/aliases";
import { Dossiers } from "@/lib/books/payments/dossiers";
import { fileReports } from "@/lib/books/payments/file-reports";
import type { Claimed } from "@/lib/intake/inbox/claim";
import { exceptionKey } from "@/lib/intake/inbox/finish";
import { translate } from "@/lib/intake/inbox/translate";
import type { Context, Transaction } from "@/lib/kernel/context";
import { newId } from "@/lib/kernel/ids";
import type { PaymentNews, Reading } from "@/lib/providers/contract/facts";
import { noEffects } from "@/lib/registers/effects/effects";
import { healExceptions, raiseExceptions } from "@/lib/registers/exceptions/raise";
import { entriesOf, type TransferDraft } from "@/lib/registers/ledger/post";
import { CONCURRENCY } from "./intake-design";
import { sourcesOf } from "./sources";

const FIELDS = Object.entries(getTableColumns(payments)).map(([key, column]) => ({
  key: key as keyof Payment,
  name: toSnakeCase(key),
  column,
}));

async function lockPayment(sql: TransactionSql, source: Source, { id }: PaymentNews): Promise<Dossiers> {
  const [, [row]] = await Promise.all([
    sql`select pg_advisory_xact_lock(hashtextextended(${id}, 0))`,
    sql<(Record<string, unknown> & { said: [string, Reading, boolean][] })[]>`
      select *, (select json_agg(json_build_array(id, facts, awaits_payment)) from notifications where payment_id = payments.id) as said
      from payments where external_id = ${id} and source_id + 0 = ${source.id}`,
  ]);
  if (!row) return new Dossiers([]);
  const payment = Object.fromEntries(
    FIELDS.map(({ key, name, column }) => [key, row[name] === null ? null : column.mapFromDriverValue(row[name])]),
  ) as Payment;
  const news = new Map(row.said.flatMap(([id, { payment }]) => (payment ? [[id, payment] as const] : [])));
  const waiting = new Set(row.said.flatMap(([id, , waits]) => (waits ? [id] : [])));
  return new Dossiers([{ source, stored: payment, payment, news, waiting }]);
}

/** Gives nothing if the row is as it was. */
function savePayment(sql: TransactionSql, before: Payment | undefined, after: Payment) {
  const [was, row] = [before, after].map((payment) =>
    Object.fromEntries(
      FIELDS.map(({ key, name, column }) => {
        const value = payment?.[key] ?? null;
        return [name, value === null ? null : column.mapToDriverValue(value)];
      }),
    ),
  ) as [Record<string, unknown>, Record<string, unknown>];
  if (!before) return sql`insert into payments ${sql(row)}`;
  if (FIELDS.every(({ name }) => was[name] === row[name])) return undefined;
  return sql`update payments set ${sql(row)} where id = ${after.id}`;
}

function postTransfer(sql: TransactionSql, draft: TransferDraft, now: Date) {
  const { key, kind, mode, currency, effectiveAt, sourceId = null, paymentId = null, notificationId = null } = draft;
  const { reversal, amount, debit, credit } = entriesOf(draft);
  return sql`
    insert into transfers (id, key, kind, mode, currency, reversal, amount, debit, credit, recorded_at, source_id,
      payment_id, notification_id, effective_at)
    values (${newId(now)}, ${key}, ${kind}, ${mode}, ${currency}, ${reversal}, ${toDecimal(amount)}, ${debit}, ${credit},
      ${now}, ${sourceId}, ${paymentId}, ${notificationId}, greatest(${effectiveAt}, books_open_from()))`;
}

/** Asks what Quittance asks: whether a decision, an invoice or an endpoint bears on the payment. In the benchmark none does. */
async function lookAround(sql: TransactionSql, { id, externalId, received, reference }: Payment): Promise<void> {
  const found = await sql`
    select from decisions where payment_id = ${id} or (payment_id is null and external_id = ${externalId})
    union all select from invoices_named(array[${reference}::text]) where ${received > 0n}
    union all select from endpoints where kind = 'webhook' and removed_at is null`;
  if (found.length > 0) throw new Error("This baseline serves no decisions, invoices or endpoints.");
}

const release = (sql: TransactionSql, id: string, now: Date) => sql`
  with released as (
    update notifications set state = 'applied', due_at = null, awaits_payment = false, applied_at = ${now}, attempts = attempts + 1
    where id = ${id} returning id, attempts
  )
  insert into attempts (notification_id, number, at, outcome, note)
  select id, attempts, ${now}, 'applied', 'Its payment came.' from released`;

async function bookOne(sql: TransactionSql, tx: Transaction, id: string): Promise<void> {
  const now = tx.now();
  const [notification] = await sql<Claimed[]>`
    select n.id, n.source_id as "sourceId", external_id as "externalId", type, origin, n.received_at as "receivedAt",
      n.sent_at as "sentAt", body, null as headers
    from notifications n join receipts r on r.notification_id = n.id and r.id = n.id where n.id = ${id} and state = 'queued'`;
  if (!notification) return;
  const source = (await sourcesOf(tx, [notification]))(notification.sourceId);
  const translated = translate(notification, source);
  const reading = "reading" in translated ? translated.reading : {};
  const news = reading.payment;
  if (!news) throw new Error("The benchmark sends only notifications about payments.");

  const effects = noEffects();
  const dossiers = await lockPayment(sql, source, news);
  const known = new Set(dossiers.all().flatMap((dossier) => aliasesOf(dossier).map(({ alias }) => alias)));
  const report = { notificationId: id, source, news, previousPaymentId: null };
  const { verdicts, changes, cases, released } = fileReports(dossiers, [report], effects, now);
  const { paymentId = null, changed, waits = false } = verdicts.get(id) ?? {};
  const state = waits ? "waiting" : changed ? "applied" : "unchanged";
  const aliases = dossiers
    .all()
    .flatMap(aliasesOf)
    .filter(({ alias }) => !known.has(alias));
  await Promise.all([
    ...changes.flatMap(({ before, after }) => savePayment(sql, before, after)?.execute() ?? []),
    ...changes.map(({ after }) => lookAround(sql, after)),
    ...aliases.map(
      ({ alias, shared = false }) =>
        sql`insert into payment_aliases values (${alias}, ${source.id}, ${paymentId}, ${shared}) on conflict do nothing`,
    ),
    ...effects.transfers.map((draft) => postTransfer(sql, draft, now)),
    ...released.map((waiter) => release(sql, waiter, now)),
    askForDoubleCheck(tx, changes),
    saveCases(tx, cases, effects),
    sql`
      with finished as (
        update notifications set state = ${state}, due_at = ${waits ? now : null}, facts = ${JSON.stringify(reading)}::text::json,
          payment_id = ${paymentId}, awaits_payment = ${waits}, tries = 0, lease_id = null, processed_at = ${now},
          applied_at = ${state === "applied" ? now : null}
        where id = ${id}
      )
      insert into attempts (notification_id, number, at, outcome) values (${id}, 1, ${now}, ${state})`,
  ]);
  const cameLate = released.map((waiter) => ({ key: exceptionKey(waiter), because: "Its payment came." }));
  await healExceptions(tx, [...effects.healed, ...cameLate]);
  await raiseExceptions(tx, effects.raised);
}

export function bookSingly(ctx: Context): (ids: string[]) => Promise<void> {
  const connection = { enable_seqscan: "off", jit: "off" };
  const pool = postgres(ctx.settings.databaseUrl, { max: CONCURRENCY, connection });
  // This gives the pool the types that Quittance's functions expect of it.
  databaseOn(pool);
  return (ids) =>
    pool.begin(async (sql) => {
      const unsafe = (text: string, values: string[]) => sql.unsafe(text, values, { prepare: true });
      const db = databaseOn({ options: pool.options, unsafe } as unknown as Sql) as DatabaseTransaction;
      for (const id of ids) await bookOne(sql, { ...ctx, db, parent: { ctx, onCommit: [] } }, id);
    });
}
