// A notification whose records another transaction has locked steps aside, and keeps its place in the queue.
import { sql, type SQL } from "drizzle-orm";
import { arrayOf, isAnyOf } from "@/db/bulk";
import { lockedRows } from "@/db/locks";
import { invoices } from "@/db/schema/invoices";
import { wallets } from "@/db/schema/wallets";
import { ownIds } from "@/lib/books/payments/dossiers";
import { findLockedNames, type Name } from "@/lib/books/payments/load";
import { asUuid } from "@/lib/books/wallets/top-ups/uuid";
import type { Context } from "@/lib/kernel/context";
import { later } from "@/lib/kernel/durations";
import { loadSources, type SourcesById } from "@/lib/registers/sources/find";
import { CROWDED_LEASE_MS, type Claimed } from "./claim";
import { translate } from "./translate";

/** The payment, wallets and invoices that a notification names. */
function namedIn(notification: Claimed, sources: SourcesById) {
  const { sourceId } = notification;
  const translated = translate(notification, sources(sourceId));
  const news = "reading" in translated ? translated.reading.payment : undefined;
  const details = news?.facts.filter((fact) => fact.kind === "detail") ?? [];
  return {
    payment: news ? [...ownIds(news), ...(news.links ?? [])].map((id): Name => ({ sourceId, id })) : [],
    wallets: details.flatMap(({ wallet }) => wallet ?? []),
    invoices: details.flatMap(({ reference }) => reference ?? []),
  };
}

/** Knows of the records that they name. The batch must have got as far as a lock, which shows that it translates. */
export async function findLocked(ctx: Context, batch: Claimed[]): Promise<(notification: Claimed) => boolean> {
  const sources = await loadSources(ctx, batch);
  const named = new Map(batch.map((notification) => [notification, namedIn(notification, sources)]));
  const all = [...named.values()];
  const isLocked = await findLockedNames(
    ctx,
    all.flatMap(({ payment }) => payment),
  );
  const walletNames = all.flatMap((one) => one.wallets);
  const byName = sql`${isAnyOf(wallets.id, walletNames.map(asUuid))} or ${isAnyOf(wallets.reference, walletNames)}`;
  const lockedWallets = await lockedRows(ctx.db, wallets, byName);
  const lockedInvoices = await lockedRows(
    ctx.db,
    invoices,
    isAnyOf(
      invoices.reference,
      all.flatMap((one) => one.invoices),
    ),
  );
  const meetsLock = (one: (typeof all)[number]) =>
    one.payment.some(isLocked) ||
    one.wallets.some((name) => lockedWallets.has(name)) ||
    one.invoices.some((name) => lockedInvoices.has(name));
  const locked = new Set([...named].flatMap(([notification, one]) => (meetsLock(one) ? notification : [])));
  return (notification) => locked.has(notification);
}

/** Takes back the try that was counted, since nothing is wrong with them. They stay due, so a wait without end shows. */
async function stepAside(ctx: Context, batch: Claimed[], leaseId: string, lease: SQL): Promise<void> {
  const ids = batch.map(({ id }) => id);
  await ctx.db.execute(sql`
    update notifications set tries = tries - 1, attempts = attempts - 1, ${lease}
    where id = any(array(
      select id from notifications where id = any(${arrayOf(ids, "uuid")}) and lease_id = ${leaseId}
      for no key update skip locked))`);
}

/** Each is left alone for a quarter of the time that it has been due, within bounds. */
export async function setAside(ctx: Context, batch: Claimed[], leaseId: string): Promise<void> {
  const now = sql`${ctx.now()}::timestamptz`;
  const rest = sql`least(greatest((${now} - due_at) / 4, interval '500 ms'), interval '3 s')`;
  await stepAside(ctx, batch, leaseId, sql`lease_id = null, lease_until = ${now} + ${rest}`);
  const told = { count: batch.length, notificationId: batch[0]?.id };
  ctx.log.warn(told, "notifications were set aside: their records are locked");
}

/** They wait for a claim that names `sharedLeaseId`. If none comes, they go back to the queue. */
export const setAsideUnder = (ctx: Context, batch: Claimed[], leaseId: string, sharedLeaseId: string): Promise<void> =>
  stepAside(ctx, batch, leaseId, sql`lease_id = ${sharedLeaseId}, lease_until = ${later(ctx.now(), CROWDED_LEASE_MS)}`);
