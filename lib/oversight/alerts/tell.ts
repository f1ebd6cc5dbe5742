import { and, desc, eq, sql } from "drizzle-orm";
import { insertMany, isAnyOf } from "@/db/bulk";
import { lockNames } from "@/db/locks";
import { alerts, type Alert } from "@/db/schema/alerts";
import { exceptionEvents, exceptions } from "@/db/schema/exceptions";
import { users, type User } from "@/db/schema/people";
import { sources } from "@/db/schema/sources";
import { transaction, type Context, type Transaction } from "@/lib/kernel/context";
import { newId } from "@/lib/kernel/ids";
import { isOpen } from "@/lib/registers/exceptions/change";
import type { ExceptionKind } from "@/lib/registers/exceptions/kinds";
import { openWork } from "@/lib/registers/exceptions/open-work";
import { readChannels } from "@/lib/registers/outbox/notices/channels";
import { notify } from "@/lib/registers/outbox/notices/notify";
import { standInFinder } from "@/lib/registers/users/absences";
import { planAlerts, type AlertPlan, type Share } from "./choose";
import { wordAllClear, wordDigest, wordNews, type Item } from "./wording";

/** Each item of an alert costs a query or two; the rest wait for the next round. */
const MAX_ITEMS_PER_ROUND = 500;

const adminIds = (people: User[]) => people.filter(({ role }) => role === "admin").map(({ id }) => id);

const MAX_URGENT_NAMED = 3;

/** The urgent ones among several, the latest first. A flood in which all are urgent has none to single out. */
async function urgentAmong(tx: Transaction, { groupId, ownerId, count, work }: Share) {
  const urgent = work.reduce((sum, each) => sum + (each.severity === "urgent" ? each.count : 0), 0);
  if (count === 1 || urgent === 0 || (urgent === count && count > MAX_URGENT_NAMED)) return [];
  const rows = await tx.db
    .select({ id: exceptions.id, cause: exceptions.cause })
    .from(exceptions)
    .where(
      and(isOpen, eq(exceptions.groupId, groupId), eq(exceptions.ownerId, ownerId), eq(exceptions.severity, "urgent")),
    )
    .orderBy(desc(exceptions.dueAt), desc(exceptions.id))
    .limit(MAX_URGENT_NAMED);
  return rows.map(({ id, cause }) => ({ cause, url: `${tx.settings.publicUrl}/exceptions/${id}` }));
}

async function newsItem(
  tx: Transaction,
  people: User[],
  { share, isFirst }: AlertPlan["news"][number],
): Promise<Item[]> {
  const [example] = await tx.db
    .select({ id: exceptions.id, cause: exceptions.cause })
    .from(exceptions)
    .where(and(isOpen, eq(exceptions.groupId, share.groupId), eq(exceptions.ownerId, share.ownerId)))
    .orderBy(exceptions.dueAt, exceptions.id)
    .limit(1);
  const [assigned] =
    example && isFirst
      ? await tx.db
          .select()
          .from(exceptionEvents)
          .where(eq(exceptionEvents.exceptionId, example.id))
          .orderBy(desc(exceptionEvents.id))
          .limit(1)
          .then((events) => events.filter(({ type }) => type === "assigned"))
      : [];
  // Whoever took it themselves knows.
  if (assigned?.userId === share.ownerId && share.stage === "assigned") return [];
  const nameOf = (id: string | null) => people.find((person) => person.id === id)?.name ?? null;
  const assignment = assigned && { by: nameOf(assigned.userId), note: assigned.note };
  const words = wordNews(share, {
    ownerName: nameOf(share.ownerId) ?? "",
    example,
    assignment,
    urgent: await urgentAmong(tx, share),
  });
  return [{ ...words, userIds: [share.ownerId, ...(share.escalates ? adminIds(people) : [])] }];
}

/** Nothing is said of a group whose exceptions only moved to another group. */
async function allClearItem(tx: Transaction, people: User[], groupId: string, told: Alert[]): Promise<Item[]> {
  const [last] = await tx.db
    .select({
      id: exceptions.id,
      kind: sql<ExceptionKind>`${exceptions.kind}`,
      because: exceptions.closedBecause,
      by: users.name,
      source: sources.slug,
      mode: sources.mode,
    })
    .from(exceptions)
    .leftJoin(users, eq(users.id, exceptions.closedBy))
    .leftJoin(sources, eq(sources.id, exceptions.sourceId))
    .where(and(eq(exceptions.groupId, groupId), sql`${exceptions.status} = 'closed'`))
    .orderBy(desc(exceptions.closedAt), desc(exceptions.id))
    .limit(1);
  const userIds = told.flatMap(({ ownerId, adminsTold }) => [ownerId, ...(adminsTold ? adminIds(people) : [])]);
  return last ? [{ ...wordAllClear(last), userIds }] : [];
}

async function send(tx: Transaction, people: User[], items: Item[]): Promise<void> {
  if (items.length === 0) return;
  const round = `alert/${newId(tx.now())}`;
  const { publicUrl } = tx.settings;
  const standInFor = await standInFinder(tx);
  const emails = people.flatMap(({ id, email, removedAt }) => {
    const theirs = removedAt ? [] : items.filter(({ userIds }) => userIds.map(standInFor).includes(id));
    return theirs.length > 0 ? { key: `${round}/${id}`, emails: [email], ...wordDigest(theirs, publicUrl) } : [];
  });
  await notify(tx, [{ key: round, slack: true, ...wordDigest(items, publicUrl) }, ...emails]);
}

/** One round: tells each person, in one message, what has changed since they were last told. */
export function tellOwners(ctx: Context): Promise<void> {
  return transaction(ctx, async (tx) => {
    // With no channel nothing counts as told, so the first channel hears of all that is open.
    if ((await readChannels(tx)).length === 0) return;
    await lockNames(tx.db, ["alerts"]);
    const plan = planAlerts(await openWork(tx), await tx.db.select().from(alerts), tx.now());
    const news = plan.news.slice(0, MAX_ITEMS_PER_ROUND);
    const cleared = [...new Set(plan.cleared.map(({ groupId }) => groupId))].slice(0, MAX_ITEMS_PER_ROUND);
    await insertMany(
      tx.db,
      alerts,
      [...news.map(({ alert }) => alert), ...plan.lessened],
      sql`on conflict (group_id, owner_id) do update set stage = excluded.stage, count = excluded.count,
        told_at = excluded.told_at, times_told = excluded.times_told, admins_told = excluded.admins_told`,
    );
    if (news.length + cleared.length === 0) return;
    await tx.db.delete(alerts).where(isAnyOf(alerts.groupId, cleared));

    const people = await tx.db.select().from(users);
    const items: Item[] = [];
    for (const each of news) items.push(...(await newsItem(tx, people, each)));
    for (const groupId of cleared) {
      const told = plan.cleared.filter((alert) => alert.groupId === groupId);
      items.push(...(await allClearItem(tx, people, groupId, told)));
    }
    await send(tx, people, items);
  });
}
