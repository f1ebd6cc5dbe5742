// What a new mapping makes of the notifications' own ids, and of the bodies that came under an id already known.
import { and, desc, eq, isNotNull, sql } from "drizzle-orm";
import { arrayOf, isAnyOf, updateMany } from "@/db/bulk";
import { exceptions } from "@/db/schema/exceptions";
import { notifications, receipts } from "@/db/schema/inbox";
import type { Source } from "@/db/schema/sources";
import { identifyArrival } from "@/lib/intake/inbox/arrival";
import { readUnclaimed, type Claimed } from "@/lib/intake/inbox/claim";
import { storeAll, type Incoming } from "@/lib/intake/inbox/store";
import type { Context, Transaction } from "@/lib/kernel/context";
import type { Headers } from "@/lib/kernel/http";
import { storableId } from "@/lib/kernel/text";
import type { Message } from "@/lib/providers/configurable/events";
import { identifyConfigured } from "@/lib/providers/configurable/identify";
import { healExceptions } from "@/lib/registers/exceptions/raise";
import { verifierOf } from "@/lib/registers/sources/verifier";
import { configurationOf } from "./versions";
import { WINDOW } from "./window";

type Identity = Pick<Incoming, "id" | "externalId" | "type" | "fingerprint">;

/** A body that was kept beside another notification's. */
export interface Conflict {
  keptWith: string;
  /** As it would be stored now, under its receipt's id. */
  incoming: Incoming;
}

export interface Identities {
  renamed: Identity[];
  /** They are notifications of their own, as are the further events of a request that was taken for one. */
  falseRepeats: Conflict[];
  /** They differ from the first body only in fields that are now volatile. */
  plainRepeats: Conflict[];
}

async function latestConflicts(ctx: Context, source: Source) {
  const { id, sourceId, kind, body } = receipts;
  const areKept = and(eq(sourceId, source.id), sql`${kind} <> 'first'`, isNotNull(body));
  const sizes = await ctx.db
    .select({ id, bytes: sql<number>`length(${body})` })
    .from(receipts)
    .where(areKept)
    .orderBy(desc(id))
    .limit(WINDOW.rows);
  let bytes = 0;
  const ids = sizes.filter((row) => (bytes += row.bytes) <= WINDOW.bytes).map((row) => row.id);
  return ctx.db
    .select()
    .from(receipts)
    .where(and(areKept, isAnyOf(id, ids)))
    .orderBy(id);
}

/** Which of its request's events a notification is, under the source's mapping. */
export function placeOf(source: Source, message: Message, externalId: string): number {
  const { mapping } = configurationOf(source);
  if (mapping.delivery.events === undefined) return 0;
  const ids = identifyConfigured(mapping, message).map((identity) => storableId(identity.externalId ?? ""));
  return Math.max(ids.indexOf(externalId), 0);
}

type Request = Pick<Claimed, "id" | "externalId" | "headers" | "body" | "answer" | "answeredAt">;

/** Gives a function from a stored request to its identity after a change, and the events that it only now turns out to hold. */
export function identifierFor(ctx: Context, before: Source, after: Source) {
  const verifier = verifierOf(ctx, after);
  return ({ id, externalId, headers, body, answer, answeredAt }: Request, receivedAt: Date) => {
    if (!body) return undefined;
    const arrival = {
      headers: JSON.parse(headers ?? "{}") as Headers,
      body,
      receivedAt,
      answer: answer && answeredAt ? { body: answer, at: new Date(answeredAt) } : undefined,
    };
    const [all, place] = [identifyArrival(verifier, arrival), placeOf(before, arrival, externalId)];
    const own = all[place] ?? all[0];
    const mayHoldMore = place === 0 && all.length > 1;
    const further = mayHoldMore ? all.slice(identifyConfigured(configurationOf(before).mapping, arrival).length) : [];
    return own && { own: { ...own, id }, further };
  };
}

export async function identifyAgain(
  ctx: Context,
  source: Source,
  identify: ReturnType<typeof identifierFor>,
  latest: Claimed[],
): Promise<Identities> {
  const conflicts = await latestConflicts(ctx, source);
  const known = new Set(latest.map(({ id }) => id));
  const others = conflicts.map(({ notificationId }) => notificationId).filter((id) => !known.has(id));
  const firsts = new Map<string, Incoming>();
  const oldIds = new Map<string, string>();
  const further: Conflict[] = [];
  function noteFurther(keptWith: string, events: Incoming[] = []): void {
    further.push(...events.map((incoming) => ({ keptWith, incoming })));
  }
  for (const first of [...(await readUnclaimed(ctx, others)), ...latest]) {
    const identified = identify(first, new Date(first.receivedAt));
    if (identified) firsts.set(first.id, identified.own);
    oldIds.set(first.id, first.externalId);
    // Each would need a copy of the answer, so the further events of one are left to the provider's next call.
    if (!first.answer) noteFurther(first.id, identified?.further);
  }

  const renamed = [...firsts.values()].map(({ id, externalId, type, fingerprint }) => ({
    id,
    externalId,
    type,
    fingerprint,
  }));
  const found: Identities = { renamed, falseRepeats: [], plainRepeats: [] };
  for (const receipt of conflicts) {
    const first = firsts.get(receipt.notificationId);
    const identified = identify(
      { ...receipt, externalId: oldIds.get(receipt.notificationId) ?? "" },
      receipt.receivedAt,
    );
    if (!first || !identified) continue;
    const incoming = identified.own;
    noteFurther(first.id, identified.further);
    const conflict = { keptWith: first.id, incoming };
    if (incoming.externalId !== first.externalId) found.falseRepeats.push(conflict);
    else if (incoming.fingerprint === first.fingerprint) found.plainRepeats.push(conflict);
  }
  return { ...found, falseRepeats: [...found.falseRepeats, ...further] };
}

/** So that a late repeat is still known. One whose new id another has keeps its old one. */
async function rename(tx: Transaction, source: Source, identities: Identity[]): Promise<void> {
  const { id, externalId, type, fingerprint, sourceId } = notifications;
  const wanted = identities.map((identity) => identity.externalId);
  const rows = await tx.db
    .select({ id, externalId, type, fingerprint })
    .from(notifications)
    .where(and(eq(sourceId, source.id), isAnyOf(externalId, wanted)));
  const holders = new Map(rows.map((row) => [row.externalId, row]));
  const changed = identities.filter((next) => {
    const holder = holders.get(next.externalId);
    if (holder) return holder.id === next.id && (holder.type !== next.type || holder.fingerprint !== next.fingerprint);
    holders.set(next.externalId, next);
    return true;
  });
  await updateMany(tx.db, notifications, changed);
}

const receiptsOf = (conflicts: Conflict[]) =>
  and(
    isAnyOf(
      receipts.notificationId,
      conflicts.map(({ keptWith }) => keptWith),
    ),
    isAnyOf(
      receipts.id,
      conflicts.map(({ incoming }) => incoming.id),
    ),
  );

async function healConflicts(tx: Transaction, notificationIds: string[]): Promise<void> {
  const noneLeft = sql`not exists (
    select from receipts where receipts.notification_id = exceptions.notification_id and receipts.kind = 'conflict')`;
  const settled = await tx.db
    .select({ key: exceptions.key })
    .from(exceptions)
    .where(
      and(isAnyOf(exceptions.notificationId, notificationIds), eq(exceptions.kind, "conflicting_repeat"), noneLeft),
    );
  const because = "Under the corrected mapping the bodies no longer conflict.";
  await healExceptions(
    tx,
    settled.map(({ key }) => ({ key, because })),
  );
}

/** Gives the ids of the notifications that the false repeats have become. */
export async function storeIdentities(tx: Transaction, source: Source, found: Identities): Promise<string[]> {
  const { renamed, falseRepeats, plainRepeats } = found;
  await rename(tx, source, renamed);
  if (falseRepeats.length + plainRepeats.length === 0) return [];
  await tx.db.update(receipts).set({ kind: "repeat", body: null }).where(receiptsOf(plainRepeats));
  await tx.db.delete(receipts).where(receiptsOf(falseRepeats));
  const stored = await storeAll(
    tx,
    falseRepeats.map(({ incoming }) => incoming),
  );
  // A body that was due to expire or be erased is still due in its new place.
  await tx.db.execute(sql`
    insert into bodies_to_drop (notification_id, erasure_id)
    select moved.id, due.erasure_id from bodies_to_drop due join unnest(
      ${arrayOf(
        falseRepeats.map(({ keptWith }) => keptWith),
        "uuid",
      )},
      ${arrayOf(
        stored.map(({ notificationId }) => notificationId),
        "uuid",
      )}
    ) as moved(kept_with, id) on moved.kept_with = due.notification_id
    on conflict do nothing`);
  await healConflicts(
    tx,
    [...falseRepeats, ...plainRepeats].map(({ keptWith }) => keptWith),
  );
  return stored.filter(({ receipt }) => receipt === "first").map(({ notificationId }) => notificationId);
}
