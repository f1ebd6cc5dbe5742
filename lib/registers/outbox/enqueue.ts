import { and, isNull, sql } from "drizzle-orm";
import { isAnyOf } from "@/db/bulk";
import type { Mode } from "@/db/columns";
import { pipelined } from "@/db/pipelined";
import { backfills, type Endpoint } from "@/db/schema/outbox";
import type { Transaction } from "@/lib/kernel/context";
import { noteWritten } from "./burst";
import { envelope, ORIGINAL_TYPE } from "./envelope";
import { isAboutPayment, messageId, paymentMessageIds } from "./message-id";
import { lookAgainAt, noteFindings, type Finding } from "./missed";
import { keepMoments, momentsAbout, type Moment } from "./moments";
import { passedMessages, yieldToStandIns, type Original } from "./pass-on";
import { storeMessages, withRepeatsApart, type NewMessage } from "./store";

export interface MessageDraft {
  type: string;
  mode: Mode;
  sourceId?: number | null;
  /** Messages about one subject leave in order. Its id: a payment's, an invoice's, a wallet's, a notification's. */
  subjectId: string;
  /** Rises with each message about the subject. */
  revision: number;
  /** It goes only to endpoints that name its type. */
  onRequest?: boolean;
  /** Called only if some endpoint wants the message. */
  data(): object;
}

type Subscriber = Pick<Endpoint, "id" | "mode" | "sourceIds" | "types" | "originals">;

function wants(endpoint: Subscriber, { type, mode, sourceId, onRequest }: MessageDraft): boolean {
  if (endpoint.mode !== mode) return false;
  if (endpoint.sourceIds.length > 0 && !endpoint.sourceIds.some((id) => id === sourceId)) return false;
  if (type === ORIGINAL_TYPE) return endpoint.originals;
  return endpoint.types.length === 0 ? !onRequest : endpoint.types.includes(type);
}

/** An original takes its id from the notification, and its place in line from the payment. */
export const draftOfOriginal = ({
  source,
  body,
  facts,
  origin,
  ...original
}: Original): MessageDraft & { recordId: string } => ({
  type: ORIGINAL_TYPE,
  mode: source.mode,
  sourceId: source.id,
  subjectId: original.paymentId ?? original.id,
  recordId: original.id,
  revision: 1,
  data: () => ({
    ...original,
    source: source.slug,
    provider: source.provider,
    mode: source.mode,
    body: body.toString(),
  }),
});

/** The messages in Quittance's own format that these endpoints want. */
export function messagesFor(subscribers: Subscriber[], drafts: (MessageDraft & { recordId?: string })[], at: Date) {
  return drafts.flatMap((draft): NewMessage[] => {
    const { type, subjectId, revision, recordId = subjectId } = draft;
    const takers = subscribers.filter((endpoint) => wants(endpoint, draft));
    if (takers.length === 0) return [];
    const data = draft.data();
    const body = envelope(type, at, revision, data);
    return takers.map(({ id }) => ({
      ...(isAboutPayment(type)
        ? paymentMessageIds(data, revision, type, id)
        : { id: messageId(recordId, revision, type, id) }),
      endpointId: id,
      subjectId,
      type,
      body,
    }));
  });
}

/** Under the ids that they had, or would have had, as live messages. One that the endpoint has had is not written again. */
export async function messagesOfMoments(
  tx: Transaction,
  endpoint: Subscriber,
  wanted: Moment[],
): Promise<NewMessage[]> {
  // A dispute that opens again has an id of its own, which only its earlier moments can show.
  const paymentIds = wanted.filter(({ type }) => isAboutPayment(type)).map(({ subjectId }) => subjectId);
  const wantedSeqs = new Set(wanted.map(({ seq }) => seq));
  const related = paymentIds.length > 0 ? await momentsAbout(tx, paymentIds) : [];
  const all = [...wanted, ...related.filter(({ seq }) => !wantedSeqs.has(seq))].sort((a, b) => a.seq - b.seq);
  const told = all.flatMap(({ seq, at, data, ...about }) => {
    const draft = { ...about, data: () => JSON.parse(data) as object };
    return messagesFor([endpoint], [draft], at).map((message) => ({ ...message, seq }));
  });
  return withRepeatsApart(told).flatMap(({ seq, repeatId, ...message }) => (wantedSeqs.has(seq) ? message : []));
}

/** Live messages pass a backfill, but not what it has yet to tell of their own subjects. */
async function writeMomentsFirst(tx: Transaction, backfilling: Subscriber[], drafts: MessageDraft[]): Promise<void> {
  const subjectIds = drafts.map(({ subjectId }) => subjectId);
  const endpointIds = backfilling.map(({ id }) => id);
  const running = await tx.db
    .select()
    .from(backfills)
    .where(and(isAnyOf(backfills.endpointId, endpointIds), isNull(backfills.endedAt)))
    .orderBy(backfills.since);
  for (const endpoint of backfilling)
    for (const backfill of running.filter(({ endpointId }) => endpointId === endpoint.id))
      await storeMessages(tx, await messagesOfMoments(tx, endpoint, await momentsAbout(tx, subjectIds, backfill)));
}

type Row = Subscriber & { format: Endpoint["format"]; createdAt: string; isBackfilling: boolean };

/** Writes what must go before the new messages to endpoints that are being backfilled. */
export type PastWriter = (endpointIds: string[]) => Promise<void>;

async function serveHandlers(tx: Transaction, handlers: Row[], originals: Original[], findings: Finding[]) {
  const handlersOf = (sourceId: number) => handlers.filter(({ sourceIds }) => sourceIds.includes(sourceId));
  const passed = await passedMessages(tx, handlers, originals);
  await yieldToStandIns(tx, passed);
  await lookAgainAt(
    tx,
    originals.flatMap(({ source, paymentId }) => (paymentId && handlersOf(source.id).length > 0 ? paymentId : [])),
  );
  // What happened before an endpoint was added went from the provider straight to its handler.
  await noteFindings(
    tx,
    findings.flatMap((finding) =>
      handlersOf(finding.sourceId).map(({ id, createdAt }) => ({
        ...finding,
        endpointId: id,
        since: new Date(createdAt),
      })),
    ),
  );
  return passed;
}

/** The caller holds each subject's lock, so that messages are numbered in the order of their commits. */
export async function enqueueMessages(
  tx: Transaction,
  drafts: MessageDraft[],
  originals: Original[],
  findings: Finding[] = [],
  writePast?: PastWriter,
): Promise<void> {
  if (drafts.length + originals.length + findings.length === 0) return;
  // Never cached: an endpoint that another process made a moment ago must not miss a message.
  const endpoints = await tx.db.execute<Row>(sql`
    select id, mode, source_ids as "sourceIds", types, originals, format, created_at as "createdAt",
      id in (select endpoint_id from backfills where ended_at is null) as "isBackfilling"
    from endpoints where kind = 'webhook' and removed_at is null`);
  const backfilling = endpoints.flatMap(({ id, isBackfilling }) => (isBackfilling ? id : []));
  if (backfilling.length > 0) await writePast?.(backfilling);

  const subscribers = endpoints.filter(({ format }) => format === "quittance");
  const behind = subscribers.filter(({ isBackfilling }) => isBackfilling);
  if (behind.length > 0) await writeMomentsFirst(tx, behind, drafts);
  const handlers = endpoints.filter(({ format }) => format === "provider");
  const own =
    subscribers.length > 0 ? messagesFor(subscribers, [...drafts, ...originals.map(draftOfOriginal)], tx.now()) : [];
  const passed = handlers.length > 0 ? await serveHandlers(tx, handlers, originals, findings) : [];
  const all = [...own, ...passed];
  noteWritten(tx, all);
  await pipelined([storeMessages(tx, all), keepMoments(tx, drafts)]);
}
