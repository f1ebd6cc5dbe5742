import { and, eq, gt, isNotNull, isNull, lt, lte, notExists, or, sql, type SQL } from "drizzle-orm";
import { isAnyOf } from "@/db/bulk";
import { heldRequests } from "@/db/schema/calls";
import { notifications, receipts } from "@/db/schema/inbox";
import { payments } from "@/db/schema/payments";
import { erasures } from "@/db/schema/retention";
import type { Actor } from "@/lib/kernel/access";
import { transaction, type Context, type Transaction } from "@/lib/kernel/context";
import { later } from "@/lib/kernel/durations";
import { idFloor, newId } from "@/lib/kernel/ids";
import { Refusal } from "@/lib/kernel/refusal";
import { seal, unseal } from "@/lib/kernel/sealing";
import { BATCH_SIZE } from "./drop-bodies";
import { eraseAtBank } from "./erase-bank-lines";
import { BODIES_AT_A_TIME, eraseOfficialRecords, eraseRejections, searchNextFile } from "./erase-elsewhere";
import { mentionOf, mentionsEmail, type Customer } from "./mentions";
import { withAllTheirs } from "./their-payments";

type Erasure = typeof erasures.$inferSelect;

const BEFORE_ANY_ID = idFloor(new Date(0));

/** An order whose notifications were all invalid, held, rejected or lost has no payment. */
async function isNamedUnbooked(ctx: Context, reference: string): Promise<boolean> {
  const bytes = Buffer.from(reference);
  const rows = await ctx.db.execute(sql`
    select 1 from receipts where position(${bytes}::bytea in body) > 0
      and notification_id in (select id from notifications where state = 'exception')
    union all select 1 from rejections where position(${bytes}::bytea in body) > 0
    union all select 1 from held_requests where position(${bytes}::bytea in body) > 0
    union all select 1 from gaps where holds_record and strpos(official::text, ${reference}) > 0
    limit 1`);
  return rows.length > 0;
}

const isPaymentOf = ({ email, references }: Customer) =>
  or(
    email ? eq(payments.email, email) : undefined,
    isAnyOf(payments.reference, references),
    isAnyOf(payments.externalId, references),
  );

async function findPayments(ctx: Transaction, { email, references }: Customer) {
  const rows = await ctx.db.select().from(payments).where(isPaymentOf({ email, references }));
  const known = new Set(rows.flatMap((row) => [row.reference ?? [], row.externalId].flat()));
  const atBank = await eraseAtBank(ctx, { email, references: [...references, ...known] });
  for (const unknown of references.filter((each) => !known.has(each) && !atBank.known.includes(each)))
    if (!(await isNamedUnbooked(ctx, unknown)))
      throw new Refusal(422, `references: no payment has the reference or id ${unknown}`);
  const { ids, names } = await withAllTheirs(ctx, rows, email);
  return { ids: [...ids, ...atBank.paymentIds], references: [...new Set([...references, ...known, ...names])] };
}

export async function requestErasure(
  tx: Transaction,
  actor: Actor,
  customer: Customer,
  reason: string,
): Promise<string> {
  // Asked first: a request that is no longer held is then older than the erasure, and is searched.
  const hasHeld = (await tx.db.select({ id: heldRequests.id }).from(heldRequests).limit(1)).length > 0;
  const requestedAt = tx.now();
  const id = newId(requestedAt);
  const theirs = await findPayments(tx, customer);
  await tx.db.insert(erasures).values({
    id,
    userId: actor.userId,
    reason,
    requestedAt,
    sealedEmail: customer.email ? seal(tx, customer.email) : null,
    sealedReferences: seal(tx, JSON.stringify(theirs.references)),
    searchedThrough: BEFORE_ANY_ID,
    hasHeld,
  });
  await mark(tx, id, isAnyOf(notifications.paymentId, theirs.ids));
  return id;
}

async function mark(tx: Transaction, erasureId: string, which: SQL | undefined): Promise<void> {
  await tx.db.execute(sql`
    insert into bodies_to_drop (notification_id, erasure_id) select id, ${erasureId} from notifications where ${which}
    on conflict (notification_id) do update set erasure_id = coalesce(bodies_to_drop.erasure_id, excluded.erasure_id)`);
}

/** Those of these notifications that hold a body which is filed under no payment and names the customer. */
async function unbookedNaming(ctx: Context, customer: Customer, ids: string[]): Promise<string[]> {
  if (customer.references.length === 0) return [];
  const mentions = mentionOf(customer);
  const unbooked = or(isNull(notifications.paymentId), eq(receipts.kind, "conflict"));
  const found = [];
  for (let start = 0; start < ids.length; start += BODIES_AT_A_TIME) {
    const rows = await ctx.db
      .select({ id: notifications.id, body: receipts.body })
      .from(notifications)
      .innerJoin(receipts, eq(receipts.notificationId, notifications.id))
      .where(and(isAnyOf(notifications.id, ids.slice(start, start + BODIES_AT_A_TIME)), unbooked));
    found.push(...rows.filter(({ body }) => body && mentions(body.toString())).map(({ id }) => id));
  }
  return found;
}

async function searchInbox(tx: Transaction, erasure: Erasure, customer: Customer): Promise<Partial<Erasure>> {
  const { id, paymentId } = notifications;
  const isOldEnough = lt(id, idFloor(later(erasure.searchUntil ?? erasure.requestedAt, 1)));
  const inBody = mentionsEmail(sql`encode(body, 'escape')`, customer.email);
  const batch = await tx.db
    .select({
      id,
      paymentId,
      matches: sql<boolean>`exists (
        select from receipts r where r.notification_id = notifications.id and ${inBody} union all
        select from call_attempts a where a.notification_id = notifications.id and ${inBody} union all
        select from corrections c where c.notification_id = notifications.id and ${inBody})`,
    })
    .from(notifications)
    .where(and(gt(id, erasure.searchedThrough), isOldEnough))
    .orderBy(id)
    .limit(BATCH_SIZE);
  const found = batch.filter(({ matches }) => matches);
  const ids = [
    ...found.map((row) => row.id),
    ...(await unbookedNaming(
      tx,
      customer,
      batch.map((row) => row.id),
    )),
  ];
  await mark(
    tx,
    erasure.id,
    or(
      isAnyOf(id, ids),
      isAnyOf(
        paymentId,
        found.map((row) => row.paymentId),
      ),
    ),
  );

  const last = batch[BATCH_SIZE - 1];
  if (last) return { searchedThrough: last.id };
  // What was held or queued at the request may have been booked since, and then no longer counts as unbooked.
  const theirs = tx.db.select({ id: payments.id }).from(payments).where(isPaymentOf(customer));
  const hasBody = sql`exists (select from receipts where notification_id = notifications.id and body is not null)`;
  await mark(tx, erasure.id, sql`${paymentId} = any(array(${theirs})) and ${isOldEnough} and ${hasBody}`);
  await eraseRejections(tx, customer);
  await eraseOfficialRecords(tx, customer);
  return { filesSearchedThrough: BEFORE_ANY_ID };
}

/** A file is evidence for the books, known by its hash, so it stays as it is and the erasure names it. */
async function searchFiles(
  ctx: Context,
  erasure: Erasure,
  customer: Customer,
  after: string,
): Promise<Partial<Erasure>> {
  const file = await searchNextFile(ctx, customer, after);
  if (!file) return erasure.hasHeld ? { awaitsHeld: true } : { sealedEmail: null, sealedReferences: null };
  return {
    filesSearchedThrough: file.id,
    filesLeft: file.finding === "names" ? [...erasure.filesLeft, file.id] : erasure.filesLeft,
    filesUnsearched: erasure.filesUnsearched + Number(file.finding === "unsearched"),
  };
}

const secondSearch = (ctx: Context): Partial<Erasure> => ({
  hasHeld: false,
  awaitsHeld: false,
  searchUntil: ctx.now(),
  searchedThrough: BEFORE_ANY_ID,
  filesSearchedThrough: null,
  filesLeft: [],
  filesUnsearched: 0,
});

/** Takes the search for one customer a step on: a batch of the inbox, then the other records, then one file. */
export function searchBodies(ctx: Context): Promise<boolean> {
  return transaction(ctx, async (tx) => {
    const stillHeld = tx.db.select().from(heldRequests).where(lte(heldRequests.receivedAt, erasures.requestedAt));
    const [erasure] = await tx.db
      .select()
      .from(erasures)
      .where(
        and(
          or(isNotNull(erasures.sealedEmail), isNotNull(erasures.sealedReferences)),
          or(eq(erasures.awaitsHeld, false), notExists(stillHeld)),
        ),
      )
      .limit(1)
      .for("no key update", { skipLocked: true });
    if (!erasure) return false;

    const { sealedEmail, sealedReferences, filesSearchedThrough } = erasure;
    const customer = {
      email: sealedEmail ? unseal(tx, sealedEmail) : undefined,
      references: sealedReferences ? (JSON.parse(unseal(tx, sealedReferences)) as string[]) : [],
    };
    const progress = erasure.awaitsHeld
      ? secondSearch(tx)
      : filesSearchedThrough
        ? await searchFiles(tx, erasure, customer, filesSearchedThrough)
        : await searchInbox(tx, erasure, customer);
    await tx.db.update(erasures).set(progress).where(eq(erasures.id, erasure.id));
    return true;
  });
}
