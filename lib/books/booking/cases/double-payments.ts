// Double payments are looked for after the commit, so that booking takes no lock on a reference. Each batch leaves one
// row that names its payments. Of two that commit at the same moment, the check of the later row sees both.
import { and, eq, not, or, sql } from "drizzle-orm";
import { arrayOf, isAnyOf, selectMany } from "@/db/bulk";
import { lockNames } from "@/db/locks";
import { exceptions } from "@/db/schema/exceptions";
import { payments, type Payment } from "@/db/schema/payments";
import { doubleChecks } from "@/db/schema/refunds-and-disputes";
import type { CaseMessageType } from "@/lib/books/payments/case-messages";
import { isHistory, keptOf, type PaymentChange } from "@/lib/books/payments/change";
import { showAboutPayment } from "@/lib/books/payments/part-views";
import { transaction, type Context, type Transaction } from "@/lib/kernel/context";
import { newId } from "@/lib/kernel/ids";
import { formatAmount, spellAmount } from "@/lib/kernel/money/amount";
import { noEffects, writeEffects } from "@/lib/registers/effects/effects";
import { EXCEPTION_KINDS } from "@/lib/registers/exceptions/kinds";
import type { ExceptionDraft } from "@/lib/registers/exceptions/raise";
import type { MessageDraft } from "@/lib/registers/outbox/enqueue";
import { loadSources } from "@/lib/registers/sources/find";
import { DOUBLE_WITHIN_MS, findDoubles, mayBeDouble, paidTime, type Double, type Sourced } from "./find-doubles";
import { bearsOnRenaming, checkRenamed, unclearAmong } from "./renamed-payments";

/** Each holds the payments of one batch. */
const CHECKS_PER_RUN = 20;

const keyOf = (paymentId: string) => `payment:${paymentId}:paid_twice`;
const linkTo = (paymentId: string) => `/payments/${paymentId}`;

function bearsOnDoubles({ source, before, after }: PaymentChange): boolean {
  const [was, is] = [before !== undefined && mayBeDouble(before, source), mayBeDouble(after, source)];
  if (!before || !was || !is) return was !== is;
  const gist = (one: Payment) => `${one.currency} ${one.received} ${keptOf(one)} ${paidTime(one)} ${one.reference}`;
  return gist(before) !== gist(after);
}

export async function askForDoubleCheck(tx: Transaction, changes: PaymentChange[]): Promise<void> {
  const ids = changes
    .filter((change) => bearsOnDoubles(change) || bearsOnRenaming(change))
    .map(({ after }) => after.id);
  if (ids.length > 0)
    await tx.db.execute(sql`insert into ${doubleChecks} values (${newId(tx.now())}, ${arrayOf(ids, "uuid")})`);
}

type Nearby = Payment & { isJudged: boolean };

/**
 * The payments that share a reference with one of these around its time, by one probe of the index for each reference.
 * Those that are judged have all of the day before them here.
 */
const readNearby = (tx: Transaction, ids: string[]): Promise<Nearby[]> =>
  selectMany<typeof payments, { isJudged: boolean }>(
    tx.db,
    payments,
    sql`join (
      select unnest(near.ids) as near_id, since from (
        select reference as asked, min(paid_at) as since, max(paid_at) as until
        from unnest(${arrayOf(ids, "uuid")}) given, lateral (select * from payments where id = given offset 0) changed
        where reference is not null and paid_at is not null group by reference
      ) span, lateral (
        select array_agg(id) as ids from payments where reference = asked
          and paid_at between since - ${DOUBLE_WITHIN_MS} * interval '1 ms' and until + ${DOUBLE_WITHIN_MS} * interval '1 ms'
        having count(*) > 1
      ) near
    ) nearby on near_id = id`,
    { isJudged: "paid_at >= since" },
  );

/** The payments whose exception is about one of these, as the first or the second of the two. */
async function raisedAbout(tx: Transaction, ids: string[]): Promise<string[]> {
  const about = or(isAnyOf(exceptions.paymentId, ids), isAnyOf(exceptions.link, ids.map(linkTo)));
  const rows = await tx.db
    .select({ paymentId: exceptions.paymentId })
    .from(exceptions)
    .where(and(about, eq(exceptions.kind, "paid_twice"), not(exceptions.causeGone)));
  return rows.flatMap(({ paymentId }) => paymentId ?? []);
}

function draftOf({ payment, source, first, amount }: Double): ExceptionDraft {
  const name = (one: Sourced) =>
    first.source.id === source.id ? one.payment.externalId : `${one.payment.externalId} at ${one.source.name}`;
  const each = spellAmount(payment.received, payment.currency ?? "");
  return {
    key: keyOf(payment.id),
    kind: "paid_twice",
    fault: EXCEPTION_KINDS.paid_twice.title,
    cause: `${payment.reference} was paid twice within a day, with ${each} each time: by ${name(first)} and then by ${name({ payment, source })}.`,
    amount,
    currency: payment.currency,
    sourceId: source.id,
    paymentId: payment.id,
    link: linkTo(first.payment.id),
  };
}

function messageOf(double: Double): MessageDraft {
  const { payment, source, first } = double;
  const currency = payment.currency ?? "";
  const amount = formatAmount(double.amount, currency);
  return {
    type: "double_payment.found" satisfies CaseMessageType,
    mode: source.mode,
    sourceId: source.id,
    subjectId: payment.id,
    revision: payment.revision,
    data: () => ({ ...showAboutPayment(double), currency, amount, first: showAboutPayment(first) }),
  };
}

async function checkPayments(tx: Transaction, changedIds: string[]): Promise<void> {
  await checkRenamed(tx, changedIds);
  const affected = await raisedAbout(tx, changedIds);
  const nearby = await readNearby(tx, [...changedIds, ...affected]);
  if (affected.length + nearby.length === 0) return;
  const sources = await loadSources(tx, nearby);
  const judged = new Set(nearby.flatMap(({ id, isJudged }) => (isJudged ? id : [])));
  // The app would refund a customer who may have paid only once.
  const unclear = await unclearAmong(
    tx,
    nearby.map(({ id }) => id),
  );
  const certain = nearby.filter(({ id }) => !unclear.has(id));
  const doubles = findDoubles(certain.map((payment) => ({ payment, source: sources(payment.sourceId) }))).filter(
    ({ payment, source }) => judged.has(payment.id) && !isHistory(source, new Date(paidTime(payment))),
  );

  const raised = new Set([...affected, ...(await raisedAbout(tx, [...judged])).filter((id) => judged.has(id))]);
  const fresh = doubles.filter(({ payment }) => !raised.has(payment.id));
  for (const { payment } of doubles) raised.delete(payment.id);
  // A payment's messages are numbered under its lock.
  const freshIds = fresh.map(({ payment }) => payment.id);
  await tx.db.execute(sql`select from payments where ${isAnyOf(payments.id, freshIds)} order by id for no key update`);
  const because = "One of the two was refunded or is expected now, or they no longer count as one order.";
  await writeEffects(tx, {
    ...noEffects(),
    raised: doubles.map(draftOf),
    healed: [...raised].map((id) => ({ key: keyOf(id), because })),
    messages: fresh.map(messageOf),
  });
}

export async function checkForDoubles(ctx: Context): Promise<boolean> {
  const [waiting] = await ctx.db.select({ id: doubleChecks.id }).from(doubleChecks).limit(1);
  if (!waiting) return false;
  return transaction(ctx, async (tx) => {
    // One at a time, or a check that read earlier could overwrite what a later one found.
    await lockNames(tx.db, ["double payments"]);
    const taken = await tx.db
      .delete(doubleChecks)
      .where(sql`id = any(array(select id from ${doubleChecks} order by id limit ${sql.raw(String(CHECKS_PER_RUN))}))`)
      .returning();
    if (taken.length > 0) await checkPayments(tx, [...new Set(taken.flatMap(({ paymentIds }) => paymentIds))]);
    return taken.length === CHECKS_PER_RUN;
  });
}
