import { sql } from "drizzle-orm";
import { arrayOf, inSource, isAnyOf, selectMany } from "@/db/bulk";
import { lockNames } from "@/db/locks";
import { notifications } from "@/db/schema/inbox";
import { paymentAliases, payments, type Payment } from "@/db/schema/payments";
import type { Context } from "@/lib/context";
import type { SourcesById } from "@/lib/sources/find";
import { Dossiers, linksOf, type Dossier } from "./dossiers";
import type { Reading } from "./facts";

/** A provider's id for a payment, or for one of its aliases. */
export interface Name {
  sourceId: number;
  id: string;
}

const spell = ({ sourceId, id }: Name): string => `payment:${sourceId}:${id}`;

function lockRows(tx: Context, names: Name[], paymentIds: string[]): Promise<Payment[]> {
  const sourceIds = arrayOf(
    names.map(({ sourceId }) => sourceId),
    "integer",
  );
  const externalIds = arrayOf(
    names.map(({ id }) => id),
    "text",
  );
  // `offset 0` keeps each name one index probe, whatever the planner believes about a table that is growing fast.
  const named = sql`array(
    select found.id from unnest(${sourceIds}, ${externalIds}) as name(source_id, id), lateral (
      select id from ${payments} where external_id = name.id and ${inSource(sql`name.source_id`)}
      union all
      select payment_id from ${paymentAliases} where alias = name.id and source_id = name.source_id
      offset 0
    ) found
  )`;
  return selectMany(
    tx.db,
    payments,
    sql`where id = any(${named} || ${arrayOf(paymentIds, "uuid")}) order by id for no key update`,
  );
}

export async function readDossiers(ctx: Context, sources: SourcesById, rows: Payment[]): Promise<Dossier[]> {
  if (rows.length === 0) return [];
  const dossiers = new Map<string | null, Dossier>(
    rows.map((row) => [
      row.id,
      { source: sources(row.sourceId), stored: row, payment: row, news: new Map(), waiting: new Set() },
    ]),
  );
  const { id, paymentId, facts, awaitsPayment } = notifications;
  const said = await ctx.db
    .select({ id, paymentId, facts, awaitsPayment })
    .from(notifications)
    .where(
      isAnyOf(
        paymentId,
        rows.map((row) => row.id),
      ),
    );
  for (const notification of said) {
    const dossier = dossiers.get(notification.paymentId);
    const news = (notification.facts as Reading | null)?.payment;
    if (news) dossier?.news.set(notification.id, news);
    if (notification.awaitsPayment) dossier?.waiting.add(notification.id);
  }
  return [...dossiers.values()];
}

/** Locks the named payments, those that do not exist yet included, and loads them with the records they depend on. */
export async function lockDossiers(
  tx: Context,
  sources: SourcesById,
  names: Name[],
  paymentIds: string[],
): Promise<Dossiers> {
  const asked = new Set(names.map(spell));
  await lockNames(tx.db, asked);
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
