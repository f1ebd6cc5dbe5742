// Turns notifications into messages for endpoints with the format `provider`.
import { hash } from "node:crypto";
import { sql } from "drizzle-orm";
import { arrayOf } from "@/db/bulk";
import type { Origin } from "@/db/schema/inbox";
import type { Endpoint } from "@/db/schema/outbox";
import type { Source } from "@/db/schema/sources";
import type { Context, Transaction } from "@/lib/kernel/context";
import { groupBy } from "@/lib/kernel/grouping";
import type { Headers } from "@/lib/kernel/http";
import type { Reading } from "@/lib/providers/contract/facts";
import { providerOf } from "@/lib/providers/registry";
import { messageId } from "./message-id";
import { gistOf, newsKey, readingOf, takesType } from "./news";
import { pack, passableHeaders } from "./passed-request";
import type { NewMessage } from "./store";

/** A provider's own notification, offered once, when it is first processed. */
export interface Original {
  id: string;
  source: Source;
  externalId: string;
  type: string;
  origin: Origin;
  paymentId: string | null;
  facts: Reading | null;
  body: Buffer;
}

export type Handler = Pick<Endpoint, "id" | "sourceIds" | "types">;

export interface Passed extends NewMessage {
  /** The `newsKey` that a stand-in for it would have. */
  standInKey?: string;
}

type Receipt = { id: string; headers: string | null; receivedAt: string };

/** The inbox keeps no facts of one that is about the other mode's money, so only such a one is read again. */
function isOfOtherMode({ source, externalId, type, facts, body }: Original, headers: Headers, sentAt: Date): boolean {
  if (facts) return false;
  const mode =
    providerOf(source).sender.modeOf?.(body) ?? readingOf(source, { externalId, type, body, headers, sentAt })?.mode;
  return mode !== undefined && mode !== source.mode;
}

export async function passedMessages(ctx: Context, handlers: Handler[], originals: Original[]): Promise<Passed[]> {
  const takersOf = ({ source, type }: Original) =>
    handlers.filter((handler) => handler.sourceIds.includes(source.id) && takesType(handler, type));
  const wanted = originals.filter((original) => takersOf(original).length > 0);
  if (wanted.length === 0) return [];
  const ids = wanted.map(({ id }) => id);
  const receipts = await ctx.db.execute<Receipt>(sql`
    select first.* from unnest(${arrayOf(ids, "uuid")}) wanted, lateral (
      select id, headers, received_at as "receivedAt" from receipts
      where notification_id = wanted and id = wanted limit 1) first`);
  const receiptOf = new Map(receipts.map((receipt) => [receipt.id, receipt]));

  const passed = wanted.flatMap((original) => {
    const { id, source, externalId, type, paymentId, facts } = original;
    const provider = providerOf(source);
    const received = JSON.parse(receiptOf.get(id)?.headers ?? "{}") as Headers;
    const receivedAt = new Date(receiptOf.get(id)?.receivedAt ?? ctx.now());
    if (isOfOtherMode(original, received, receivedAt)) return [];
    const body = pack({
      externalId,
      receivedAt,
      headers: passableHeaders(received, provider.secretHeaders(source.settings)),
      body: provider.sender.alone?.(original.body, externalId) ?? original.body,
    });
    const gist = gistOf(source, type, facts);
    const name = provider.sender.isWholeBatch?.(source.settings) ? hash("sha256", original.body) : externalId;
    return takersOf(original).map((handler) => ({
      id: messageId(id, 1, type, handler.id),
      endpointId: handler.id,
      subjectId: paymentId ?? id,
      type,
      body,
      origin: original.origin === "listed" ? ("fetched" as const) : ("received" as const),
      notificationId: id,
      newsKey: newsKey(handler.id, "id", name),
      standInKey: gist && newsKey(handler.id, "gist", gist),
    }));
  });
  return [...groupBy(passed, (message) => message.newsKey).values()].flatMap((same) => same.slice(0, 1));
}

/**
 * A stand-in takes the key of the first real notification that says the same, which is then not written. A handler
 * that knows repeats by their id would otherwise act twice. One that never got through stands in for nothing.
 */
export async function yieldToStandIns(tx: Transaction, passed: Passed[]): Promise<void> {
  const rows = passed.filter(({ standInKey }) => standInKey);
  if (rows.length === 0) return;
  const column = (name: "standInKey" | "newsKey") =>
    arrayOf(
      rows.map((row) => row[name]),
      "text",
    );
  await tx.db.execute(sql`
    update messages set news_key = given.real_key
    from unnest(${column("standInKey")}, ${column("newsKey")}) as given(stand_in_key, real_key)
    where messages.news_key = any(${column("standInKey")}) and messages.news_key = given.stand_in_key
      and (select true from messages where news_key = given.real_key) is null
      and (select state from backlog where seq = messages.seq) is distinct from 'undelivered'`);
}
