// Reads the past a page at a time, as messages for one endpoint. A preview reads the same pages and stores nothing.
import { and, eq, gt, gte, inArray, lt, sql } from "drizzle-orm";
import { isAnyOf } from "@/db/bulk";
import { isProvidersOwn, notifications, receipts } from "@/db/schema/inbox";
import { invoices } from "@/db/schema/invoices";
import type { Backfill, Endpoint } from "@/db/schema/outbox";
import { sources } from "@/db/schema/sources";
import type { Transaction } from "@/lib/kernel/context";
import { later } from "@/lib/kernel/durations";
import { idFloor } from "@/lib/kernel/ids";
import { draftOfOriginal, messagesFor, messagesOfMoments, type MessageDraft } from "@/lib/registers/outbox/enqueue";
import { mayBeAnnounced } from "@/lib/registers/outbox/missed";
import { nextMoments } from "@/lib/registers/outbox/moments";
import { takesType } from "@/lib/registers/outbox/news";
import { passedMessages, type Original, type Passed } from "@/lib/registers/outbox/pass-on";
import { readHistories } from "./history";
import { invoiceDraft, paymentDrafts } from "./past-drafts";

export const PAGE_ROWS = 200;
const PAGE_BYTES = 8 * 1024 * 1024;
/** Other sources' notifications are stepped through too, so that a page costs the same however few are wanted. */
const SCAN_ROWS = 2000;

type Place = Pick<Backfill, "stage" | "readThrough" | "momentsThrough">;
export type Position = Place & Pick<Backfill, "since" | "requestedAt">;

export interface PastPage {
  messages: Passed[];
  /** Payments that official records changed, of which a handler may never have been told. */
  recordedPaymentIds: string[];
  expired: number;
  /** Absent at the end. */
  next?: Partial<Place>;
}

interface Options {
  lock?: boolean;
  /** Reads only the past of these payments, to go before the live messages about them. */
  ahead?: { paymentIds: string[]; live: MessageDraft[] };
}

export const firstPlace = (since: Date): Place => ({
  stage: "notifications",
  readThrough: idFloor(since),
  momentsThrough: 0,
});

async function scan(
  tx: Transaction,
  endpoint: Endpoint,
  { readThrough, requestedAt }: Position,
  paymentIds?: string[],
) {
  const all = await tx.db.select().from(sources).where(eq(sources.mode, endpoint.mode));
  const chosen = all.filter(({ id }) => endpoint.sourceIds.length === 0 || endpoint.sourceIds.includes(id));
  const { id, sourceId, externalId, type, origin, paymentId, facts, bodyBytes, processedAt, appliedAt } = notifications;
  const scanned = await tx.db
    .select({ id, sourceId, externalId, type, origin, paymentId, facts, bodyBytes, processedAt, appliedAt })
    .from(notifications)
    .where(
      and(gt(id, readThrough), lt(id, idFloor(later(requestedAt, 1))), paymentIds && isAnyOf(paymentId, paymentIds)),
    )
    .orderBy(id)
    .limit(SCAN_ROWS);
  const rows = [];
  let bytes = 0;
  for (const row of scanned) {
    const source = chosen.find((one) => one.id === row.sourceId);
    // One that is not processed yet reaches the endpoint as live traffic.
    if (!source || !row.processedAt) continue;
    rows.push({ ...row, source });
    bytes += row.bodyBytes;
    if (rows.length === PAGE_ROWS || bytes >= PAGE_BYTES) return { rows, lastId: row.id };
  }
  return { rows, lastId: scanned[SCAN_ROWS - 1]?.id };
}

type Scanned = Awaited<ReturnType<typeof scan>>["rows"];

/** The lock keeps retention and erasure from dropping a body while it is being copied. */
async function originalsOf(tx: Transaction, rows: Scanned, lock: boolean) {
  const ids = rows.map(({ id }) => id);
  if (lock) await tx.db.execute(sql`select from notifications where ${isAnyOf(notifications.id, ids)} for share`);
  const stored = await tx.db
    .select({ id: receipts.id, body: receipts.body })
    .from(receipts)
    .where(and(isAnyOf(receipts.notificationId, ids), eq(receipts.id, receipts.notificationId)));
  const bodies = new Map(stored.map(({ id, body }) => [id, body]));
  const originals = rows.flatMap(({ id, source, externalId, type, origin, paymentId, facts }): Original[] => {
    const body = bodies.get(id);
    return body ? [{ id, source, externalId, type, origin, paymentId, facts, body }] : [];
  });
  return { originals, expired: rows.length - originals.length };
}

async function notificationPage(
  tx: Transaction,
  endpoint: Endpoint,
  position: Position,
  { lock = true, ahead }: Options,
) {
  const { rows, lastId } = await scan(tx, endpoint, position, ahead?.paymentIds);
  const isHandler = endpoint.format === "provider";
  const copied = rows.filter(
    ({ origin, type }) => isProvidersOwn(origin) && (isHandler ? takesType(endpoint, type) : endpoint.originals),
  );
  const { originals, expired } = await originalsOf(tx, copied, lock);
  const changes = rows.flatMap(({ appliedAt, paymentId, ...row }) =>
    appliedAt && paymentId ? { ...row, paymentId } : [],
  );
  const onwards = lastId === undefined ? undefined : { stage: "notifications" as const, readThrough: lastId };
  if (isHandler) {
    const recorded = changes.filter(({ origin, facts }) => !isProvidersOwn(origin) && mayBeAnnounced(facts));
    const messages = await passedMessages(tx, [endpoint], originals);
    return { messages, recordedPaymentIds: recorded.map(({ paymentId }) => paymentId), expired, next: onwards };
  }

  const sourceOf = new Map(changes.map(({ paymentId, source }) => [paymentId, source]));
  const histories = await readHistories(tx, [...sourceOf.keys()]);
  const drafts = [...sourceOf].flatMap(([paymentId, source]) => {
    const history = histories.get(paymentId);
    return history ? paymentDrafts(history, source, position.since, ahead?.live ?? []) : [];
  });
  // Without a `repeatId`, one that the endpoint has had is not written again.
  const messages = messagesFor([endpoint], [...drafts, ...originals.map(draftOfOriginal)], tx.now()).map(
    ({ repeatId, ...message }) => message,
  );
  const next = onwards ?? { stage: "invoices" as const, readThrough: idFloor(new Date(0)) };
  return { messages, recordedPaymentIds: [], expired, next };
}

async function invoicePage(tx: Transaction, endpoint: Endpoint, { since, readThrough }: Position): Promise<PastPage> {
  const wasNotSent = sql`not exists (
    select from (select * from messages where subject_id = invoices.id offset 0) related
    where endpoint_id = ${endpoint.id} and type = 'invoice.paid')`;
  const isPaid = and(gte(invoices.paidAt, since), inArray(invoices.status, ["paid", "overpaid"]));
  const rows = await tx.db
    .select()
    .from(invoices)
    .where(and(gt(invoices.id, readThrough), eq(invoices.mode, endpoint.mode), isPaid, wasNotSent))
    .orderBy(invoices.id)
    .limit(PAGE_ROWS);
  const lastId = rows[PAGE_ROWS - 1]?.id;
  return {
    messages: messagesFor([endpoint], rows.map(invoiceDraft), tx.now()),
    recordedPaymentIds: [],
    expired: 0,
    next: lastId === undefined ? { stage: "moments" } : { readThrough: lastId },
  };
}

async function momentPage(tx: Transaction, endpoint: Endpoint, position: Position): Promise<PastPage> {
  const rows = await nextMoments(tx, position, PAGE_ROWS);
  const last = rows[PAGE_ROWS - 1];
  const messages = await messagesOfMoments(tx, endpoint, rows);
  return { messages, recordedPaymentIds: [], expired: 0, next: last && { momentsThrough: last.seq } };
}

const PAGES = { notifications: notificationPage, invoices: invoicePage, moments: momentPage };

export const readPast = (
  tx: Transaction,
  endpoint: Endpoint,
  position: Position,
  options: Options = {},
): Promise<PastPage> => PAGES[position.stage](tx, endpoint, position, options);
