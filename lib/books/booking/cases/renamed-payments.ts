// Where a provider's records may give a payment another id than its events do, applying one books the payment again.
// Ids cannot show that, so a payment that only a record knows is held against the announced ones of its amount and minute.
import { and, not, or, sql } from "drizzle-orm";
import { arrayOf, isAnyOf } from "@/db/bulk";
import { toDecimal, toMicros } from "@/db/micros";
import { exceptions } from "@/db/schema/exceptions";
import { payments, type Payment } from "@/db/schema/payments";
import { isHistory, keptOf, type PaymentChange } from "@/lib/books/payments/change";
import { followExceptions } from "@/lib/books/payments/decisions";
import type { Transaction } from "@/lib/kernel/context";
import { HOUR_MS, later, MINUTE_MS } from "@/lib/kernel/durations";
import { groupBy } from "@/lib/kernel/grouping";
import { idFloor } from "@/lib/kernel/ids";
import { spellAmount } from "@/lib/kernel/money/amount";
import { providerOf, PROVIDERS } from "@/lib/providers/registry";
import { noEffects, writeEffects } from "@/lib/registers/effects/effects";
import { EXCEPTION_KINDS } from "@/lib/registers/exceptions/kinds";
import { loadSources } from "@/lib/registers/sources/find";

const KIND = "payment_unclear";
const SAME_PAYMENT_MS = MINUTE_MS;
const RENAMING = Object.entries(PROVIDERS).flatMap(([name, provider]) =>
  "recordIdsMayDiffer" in provider ? name : [],
);

const keyOf = (paymentId: string) => `payment:${paymentId}:${KIND}`;

type Alike = Record<"id" | "externalId" | "currency" | "amount", string> & {
  sourceId: number;
  reference: string | null;
  at: number;
  isPaid: boolean;
  isAnnounced: boolean;
  /** All that it could be taken for are here too. */
  isJudged: boolean;
};

/** Even an event that changes nothing counts, since it shows that events use this id. A refund says nothing new. */
export const bearsOnRenaming = ({ source, before, after }: PaymentChange): boolean =>
  providerOf(source).recordIdsMayDiffer === true &&
  (!before || before.received !== after.received || keptOf(before) === keptOf(after));

/** A payment's id is no older than the payment, but for a clock's error, which bounds the search. */
function readAlike(tx: Transaction, changed: Payment[]): Promise<Alike[]> {
  const spans = [...groupBy(changed, (one) => `${one.sourceId} ${one.currency} ${one.amount}`).values()].flatMap(
    (same) => {
      const [first, times] = [same[0], same.map(({ createdAt }) => createdAt.getTime())];
      if (!first) return [];
      const [since, until] = [new Date(Math.min(...times)), new Date(Math.max(...times))];
      const { sourceId, currency, amount } = first;
      return { sourceId, currency, amount: toDecimal(amount), since, until, floor: idFloor(later(since, -HOUR_MS)) };
    },
  );
  const margin = sql`${SAME_PAYMENT_MS} * interval '1 ms'`;
  return tx.db.execute<Alike>(sql`
    select alike.* from json_to_recordset(${JSON.stringify(spans)}::text::json)
      span("sourceId" integer, currency text, amount numeric, since timestamptz, until timestamptz, floor uuid), lateral (
      select id, external_id as "externalId", currency, amount, source_id as "sourceId", reference,
        extract(epoch from created_at)::float8 * 1000 as at, received > 0 as "isPaid",
        exists (select from notifications where payment_id = payments.id and origin = 'webhook') as "isAnnounced",
        created_at between since - ${margin} and until + ${margin} as "isJudged"
      from payments where currency = span.currency and amount = span.amount and id >= span.floor and source_id = span."sourceId"
        and merged_into is null and created_at between since - 2 * ${margin} and until + 2 * ${margin}
      order by id
    ) alike`);
}

const mayBeOne = (a: Alike, b: Alike): boolean =>
  Math.abs(a.at - b.at) <= SAME_PAYMENT_MS &&
  (a.reference === null || b.reference === null || a.reference === b.reference);

/** Those of these payments that may be another's second booking, or were adjusted as one. */
export async function unclearAmong(tx: Transaction, ids: string[]): Promise<Set<string>> {
  if (ids.length === 0) return new Set();
  const isAdjusted = sql`exists (select from decisions where exception_id = exceptions.id and follows and standing > 0)`;
  const rows = await tx.db
    .select({ paymentId: exceptions.paymentId })
    .from(exceptions)
    .where(and(isAnyOf(exceptions.key, ids.map(keyOf)), or(not(exceptions.causeGone), isAdjusted)));
  return new Set(rows.flatMap(({ paymentId }) => paymentId ?? []));
}

export async function checkRenamed(tx: Transaction, changedIds: string[]): Promise<void> {
  const renaming = sql`select id from sources where provider = any(${arrayOf(RENAMING, "text")})`;
  const changed = await tx.db
    .select()
    .from(payments)
    .where(and(isAnyOf(payments.id, changedIds), sql`${payments.sourceId} in (${renaming})`));
  if (changed.length === 0) return;
  const [sources, alike] = [await loadSources(tx, changed), await readAlike(tx, changed)];
  const announced = groupBy(
    alike.filter(({ isAnnounced, isPaid }) => isAnnounced && isPaid),
    ({ sourceId, currency, amount }) => `${sourceId} ${currency} ${amount}`,
  );
  const judged = alike.filter(({ isJudged }) => isJudged);
  const drafts = judged.flatMap((one) => {
    const { id, sourceId, currency } = one;
    if (one.isAnnounced || !one.isPaid || isHistory(sources(sourceId), new Date(one.at))) return [];
    const twin = announced.get(`${sourceId} ${currency} ${one.amount}`)?.find((other) => mayBeOne(one, other));
    if (!twin) return [];
    const amount = toMicros(one.amount);
    const cause = `${one.externalId} is known only from a record, and ${twin.externalId} was announced with the same ${spellAmount(amount, currency)} within a minute of it. Both are booked, and they may be one payment.`;
    const about = { sourceId, paymentId: id, link: `/payments/${twin.id}` };
    return {
      key: keyOf(id),
      kind: KIND,
      fault: EXCEPTION_KINDS[KIND].title,
      cause,
      amount,
      currency,
      ...about,
    } as const;
  });
  const standing = await unclearAmong(
    tx,
    [...changed, ...judged].map(({ id }) => id),
  );
  const doubted = new Set(drafts.map(({ paymentId }) => paymentId));
  const ids = [...new Set([...standing, ...doubted])];
  if (ids.length === 0) return;
  // An adjustment is posted under its payment's lock.
  await tx.db.execute(sql`select from payments where ${isAnyOf(payments.id, ids)} order by id for no key update`);
  const because = "An event has named it too, or one of the two is no longer booked.";
  const healed = ids.flatMap((id) => (doubted.has(id) ? [] : { key: keyOf(id), because }));
  const effects = { ...noEffects(), raised: drafts.filter(({ paymentId }) => !standing.has(paymentId)), healed };
  await followExceptions(
    tx,
    healed.map(({ key }) => key),
    effects,
  );
  await writeEffects(tx, effects);
}
