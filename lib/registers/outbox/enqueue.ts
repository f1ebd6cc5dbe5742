import { sql } from "drizzle-orm";
import type { Mode } from "@/db/columns";
import type { Endpoint } from "@/db/schema/outbox";
import type { Transaction } from "@/lib/kernel/context";
import { envelope, ORIGINAL_TYPE } from "./envelope";
import { messageId, paymentMessageIds } from "./message-id";
import { storeMessages } from "./store";

export interface MessageDraft {
  type: string;
  mode: Mode;
  sourceId?: number | null;
  /** Messages about one subject leave in order. Its id: a payment's, an invoice's, a wallet's, a notification's. */
  subjectId: string;
  /** Rises with each message about the subject. */
  revision: number;
  /** Called only if some endpoint wants the message. */
  data(): object;
}

/** A provider's own notification, offered once, when it is first processed. */
export interface Original {
  id: string;
  source: { id: number; slug: string; provider: string; mode: Mode };
  externalId: string;
  type: string;
  paymentId: string | null;
  body: Buffer;
}

type Subscriber = Pick<Endpoint, "id" | "mode" | "sourceIds" | "types" | "originals">;

function wants(endpoint: Subscriber, { type, mode, sourceId }: MessageDraft): boolean {
  if (endpoint.mode !== mode) return false;
  if (endpoint.sourceIds.length > 0 && !endpoint.sourceIds.some((id) => id === sourceId)) return false;
  if (type === ORIGINAL_TYPE) return endpoint.originals;
  return endpoint.types.length === 0 || endpoint.types.includes(type);
}

/** An original takes its id from the notification, and its place in line from the payment. */
const draftOf = ({ source, body, ...original }: Original): MessageDraft & { recordId: string } => ({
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

/** The caller holds each subject's lock, so that messages are numbered in the order of their commits. */
export async function enqueueMessages(tx: Transaction, drafts: MessageDraft[], originals: Original[]): Promise<void> {
  if (drafts.length === 0 && originals.length === 0) return;
  // Never cached: an endpoint that another process made a moment ago must not miss a message.
  const subscribers = await tx.db.execute<Subscriber>(sql`
    select id, mode, source_ids as "sourceIds", types, originals from endpoints where kind = 'webhook' and removed_at is null`);
  if (subscribers.length === 0) return;

  const at = tx.now();
  const offered: (MessageDraft & { recordId?: string })[] = [...drafts, ...originals.map(draftOf)];
  const rows = offered.flatMap((draft) => {
    const { type, subjectId, revision, recordId = subjectId } = draft;
    const takers = subscribers.filter((endpoint) => wants(endpoint, draft));
    if (takers.length === 0) return [];
    const data = draft.data();
    const body = envelope(type, at, revision, data);
    return takers.map(({ id }) => ({
      ...(type.startsWith("payment.")
        ? paymentMessageIds(data, revision, type, id)
        : { id: messageId(recordId, revision, type, id) }),
      endpointId: id,
      subjectId,
      type,
      body,
    }));
  });
  await storeMessages(tx, rows);
}
