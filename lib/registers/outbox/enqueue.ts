import { sql } from "drizzle-orm";
import type { Mode } from "@/db/columns";
import type { Endpoint } from "@/db/schema/outbox";
import type { Transaction } from "@/lib/kernel/context";
import { envelope, ORIGINAL_TYPE } from "./envelope";
import { isAboutPayment, messageId, paymentMessageIds } from "./message-id";
import { lookAgainAt, noteFindings, type Finding } from "./missed";
import { passedMessages, yieldToStandIns, type Original } from "./pass-on";
import { storeMessages, type NewMessage } from "./store";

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
  if (endpoints.length === 0) return;
  const backfilling = endpoints.flatMap(({ id, isBackfilling }) => (isBackfilling ? id : []));
  if (backfilling.length > 0) await writePast?.(backfilling);

  const subscribers = endpoints.filter(({ format }) => format === "quittance");
  const handlers = endpoints.filter(({ format }) => format === "provider");
  const own = messagesFor(subscribers, [...drafts, ...originals.map(draftOfOriginal)], tx.now());
  const passed = handlers.length > 0 ? await serveHandlers(tx, handlers, originals, findings) : [];
  await storeMessages(tx, [...own, ...passed]);
}
