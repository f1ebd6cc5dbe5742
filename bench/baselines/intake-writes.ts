// Quittance's own verification, decisions and tables, written the usual way: prepared statements, one row at a time.
import type { Fragment, Sql, TransactionSql } from "postgres";
import { toDecimal, toMicros } from "@/db/micros";
import type { Payment } from "@/db/schema/payments";
import type { Source } from "@/db/schema/sources";
import { Dossiers } from "@/lib/books/payments/dossiers";
import { fileReports } from "@/lib/books/payments/file-reports";
import type { Claimed } from "@/lib/intake/inbox/claim";
import type { Incoming } from "@/lib/intake/inbox/store";
import { translate } from "@/lib/intake/inbox/translate";
import { newId } from "@/lib/kernel/ids";
import type { PaymentNews, Reading } from "@/lib/providers/contract/facts";
import { noEffects } from "@/lib/registers/effects/effects";
import { entriesOf, type TransferDraft } from "@/lib/registers/ledger/post";
import type { SourcesById } from "@/lib/registers/sources/find";

/** Stores the notification and its receipt, and runs `addJob` if it is new: one statement, so one commit. */
export async function storeOne(sql: Sql, item: Incoming, addJob: Fragment): Promise<void> {
  const { id, sourceId, externalId, type, fingerprint, receivedAt, sentAt = null, headers = null, body } = item;
  const { count } = await sql`
    with created as (
      insert into notifications (id, source_id, external_id, type, origin, fingerprint, body_bytes, received_at, sent_at, state, due_at)
      values (${id}, ${sourceId}, ${externalId}, ${type}, 'webhook', ${fingerprint}, ${body.length}, ${receivedAt}, ${sentAt}, 'queued', ${receivedAt})
      on conflict do nothing returning id
    ), receipted as (
      insert into receipts (notification_id, id, source_id, kind, received_at, sent_at, headers, body)
      select id, id, ${sourceId}, 'first', ${receivedAt}, ${sentAt}, ${headers}, ${body} from created
    ) ${addJob} from created`;
  if (count > 0) return;
  await sql`
    insert into receipts (notification_id, id, source_id, kind, received_at, sent_at, headers)
    select id, ${id}, source_id, 'repeat', ${receivedAt}, ${sentAt}, ${headers}
    from notifications where external_id = ${externalId} and source_id = ${sourceId}`;
}

const AMOUNTS = ["amount", "received", "refunded", "disputed", "allocated"] as const;

async function lockPayment(sql: TransactionSql, source: Source, { id }: PaymentNews): Promise<Dossiers> {
  const [, [row]] = await Promise.all([
    sql`select pg_advisory_xact_lock(hashtextextended(${id}, 0))`,
    sql<(Payment & { said: [string, Reading, boolean][] })[]>`
      select *, (select json_agg(json_build_array(id, facts, awaits_payment)) from notifications where payment_id = payments.id) as said
      from payments where external_id = ${id} and source_id = ${source.id}`,
  ]);
  if (!row) return new Dossiers([]);
  const { said, ...payment } = row;
  for (const field of AMOUNTS) payment[field] = toMicros(String(payment[field]));
  const news = new Map(said.flatMap(([id, { payment }]) => (payment ? [[id, payment] as const] : [])));
  const waiting = new Set(said.flatMap(([id, , waits]) => (waits ? [id] : [])));
  return new Dossiers([{ source, stored: payment, payment, news, waiting }]);
}

function savePayment(sql: TransactionSql, payment: Payment) {
  const row = { ...payment, ...Object.fromEntries(AMOUNTS.map((field) => [field, toDecimal(payment[field])])) };
  return sql`
    insert into payments ${sql(row as Record<string, unknown>)} on conflict (id) do update set
      (status, currency, amount, received, refunded, disputed, fees, reference, email, revision, paid_at, updated_at) =
      (excluded.status, excluded.currency, excluded.amount, excluded.received, excluded.refunded, excluded.disputed,
       excluded.fees, excluded.reference, excluded.email, excluded.revision, excluded.paid_at, excluded.updated_at)`;
}

function postTransfer(sql: TransactionSql, draft: TransferDraft, now: Date) {
  const entries = entriesOf(draft);
  const row = { ...draft, ...entries, amount: toDecimal(entries.amount), id: newId(now), recordedAt: now };
  return sql`insert into transfers ${sql(row as Record<string, unknown>)}`;
}

/** One job's work, in the caller's transaction. Statements that need no answer are pipelined. */
export async function applyOne(sql: TransactionSql, sourceOf: SourcesById, id: string): Promise<void> {
  const now = new Date();
  const [notification] = await sql<Claimed[]>`
    select n.*, body, null as headers from notifications n join receipts r on r.notification_id = n.id and r.id = n.id where n.id = ${id}`;
  if (!notification) throw new Error("A job has no notification.");
  const source = sourceOf(notification.sourceId);
  const translated = translate(notification, source);
  const reading = "reading" in translated ? translated.reading : {};
  const news = reading.payment;
  if (!news) throw new Error("The benchmark sends only notifications about payments.");

  const effects = noEffects();
  const report = { notificationId: id, source, news, previousPaymentId: null };
  const { verdicts, changes, released } = fileReports(await lockPayment(sql, source, news), [report], effects, now);
  const { paymentId = null, changed, waits = false } = verdicts.get(id) ?? {};
  const state = waits ? "waiting" : changed ? "applied" : "unchanged";
  await Promise.all([
    ...changes.filter(({ before }) => changed || !before).map(({ after }) => savePayment(sql, after)),
    ...(news.aliases ?? []).map(
      (alias) =>
        sql`insert into payment_aliases values (${alias}, ${source.id}, ${paymentId}, false) on conflict do nothing`,
    ),
    ...effects.transfers.map((draft) => postTransfer(sql, draft, now)),
    ...released.map(
      (id) => sql`update notifications set state = 'applied', due_at = null, awaits_payment = false where id = ${id}`,
    ),
    sql`
      update notifications set state = ${state}, due_at = ${waits ? now : null}, facts = ${JSON.stringify(reading)}::text::json,
        payment_id = ${paymentId}, awaits_payment = ${waits}, attempts = 1, processed_at = ${now}
      where id = ${id}`,
    sql`insert into attempts (notification_id, number, at, outcome) values (${id}, 1, ${now}, ${state})`,
  ]);
}
