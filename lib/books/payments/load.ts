import { sql, type SQL } from "drizzle-orm";
import { arrayOf, inSource, selectMany } from "@/db/bulk";
import { lockedRecords, lockRecords } from "@/db/locks";
import { paymentAliases, payments, type Payment } from "@/db/schema/payments";
import type { Context, Transaction } from "@/lib/kernel/context";
import type { Reading } from "@/lib/providers/contract/facts";
import type { SourcesById } from "@/lib/registers/sources/find";
import { Dossiers, linksOf, type Dossier } from "./dossiers";

/** A provider's id for a payment, or for one of its aliases. */
export interface Name {
  sourceId: number;
  id: string;
}

const spell = ({ sourceId, id }: Name): string => `payment:${sourceId}:${id}`;

/** Each name as `name`, beside the id of each payment that answers to it as `found`. */
function paymentsNamed(names: Name[]): SQL {
  const sourceIds = arrayOf(
    names.map(({ sourceId }) => sourceId),
    "integer",
  );
  const externalIds = arrayOf(
    names.map(({ id }) => id),
    "text",
  );
  // `offset 0` keeps each name one index probe, whatever the planner believes about a table that is growing fast.
  return sql`unnest(${sourceIds}, ${externalIds}) as name(source_id, id), lateral (
      select id from ${payments} where external_id = name.id and ${inSource(sql`name.source_id`)}
      union all
      select payment_id from ${paymentAliases} where alias = name.id and source_id = name.source_id
      offset 0
    ) found`;
}

function lockRows(tx: Transaction, names: Name[], paymentIds: string[]): Promise<Payment[]> {
  const named = sql`array(select found.id from ${paymentsNamed(names)})`;
  return selectMany(
    tx.db,
    payments,
    sql`where id = any(${named} || ${arrayOf(paymentIds, "uuid")}) order by id for no key update`,
  );
}

export async function readDossiers(ctx: Context, sources: SourcesById, rows: Payment[]): Promise<Dossier[]> {
  if (rows.length === 0) return [];
  const dossiers = new Map<string, Dossier>(
    rows.map((row) => [
      row.id,
      { source: sources(row.sourceId), stored: row, payment: row, news: new Map(), waiting: new Set() },
    ]),
  );
  // One probe for each payment: asked for all at once, a table with no statistics yet is read whole.
  const said = await ctx.db.execute<{ id: string; paymentId: string; facts: Reading | null; waits: boolean }>(sql`
    select said.* from unnest(${arrayOf([...dossiers.keys()], "uuid")}) asked, lateral (
      select id, payment_id as "paymentId", facts, awaits_payment as waits from notifications
      where payment_id = asked offset 0
    ) said`);
  for (const notification of said) {
    const dossier = dossiers.get(notification.paymentId);
    const news = notification.facts?.payment;
    if (news) dossier?.news.set(notification.id, news);
    if (notification.waits) dossier?.waiting.add(notification.id);
  }
  return [...dossiers.values()];
}

/** Locks the named payments, those that do not exist yet included, and loads them with the records they depend on. */
export async function lockDossiers(
  tx: Transaction,
  sources: SourcesById,
  names: Name[],
  paymentIds: string[],
): Promise<Dossiers> {
  const asked = new Set(names.map(spell));
  await lockRecords(tx.db, asked);
  const loaded = new Map<string, Dossier>();
  let wanted = { names, paymentIds };
  while (wanted.names.length + wanted.paymentIds.length > 0) {
    const rows = (await lockRows(tx, wanted.names, wanted.paymentIds)).filter(({ id }) => !loaded.has(id));
    const dossiers = await readDossiers(tx, sources, rows);
    for (const dossier of dossiers) loaded.set(dossier.payment.id, dossier);
    const links = dossiers.flatMap((dossier) =>
      [...linksOf(dossier)].map((id) => ({ sourceId: dossier.source.id, id })),
    );
    wanted = {
      names: links.filter((link) => !asked.has(spell(link))),
      paymentIds: rows.flatMap(({ mergedInto }) => (mergedInto && !loaded.has(mergedInto) ? [mergedInto] : [])),
    };
    for (const link of links) asked.add(spell(link));
  }
  return new Dossiers([...loaded.values()]);
}

/** Finds out, without waiting, which of the names `lockDossiers` would have to wait for. */
export async function findLockedNames(ctx: Context, names: Name[]): Promise<(name: Name) => boolean> {
  const locked = await lockedRecords(ctx.db, names.map(spell));
  const rows = await ctx.db.execute<{ sourceId: number; id: string }>(sql`
    select name.source_id as "sourceId", name.id from ${paymentsNamed(names)}
    where (select true from ${payments} where id = found.id for no key update skip locked) is null`);
  for (const row of rows) locked.add(spell(row));
  return (name) => locked.has(spell(name));
}
