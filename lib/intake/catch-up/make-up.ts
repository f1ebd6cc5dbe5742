// Works out the messages that make up for what one handler missed about one payment.
import { hash } from "node:crypto";
import { and, eq, sql } from "drizzle-orm";
import { inSource, isAnyOf } from "@/db/bulk";
import { notifications, receipts } from "@/db/schema/inbox";
import { messages, type Endpoint, type MessageOrigin } from "@/db/schema/outbox";
import type { Source } from "@/db/schema/sources";
import type { Transaction } from "@/lib/kernel/context";
import { providerOf } from "@/lib/providers/registry";
import { parseJson } from "@/lib/providers/toolkit/json";
import { messageId } from "@/lib/registers/outbox/message-id";
import { gistOf, newsKey, takesType } from "@/lib/registers/outbox/news";
import type { Passed } from "@/lib/registers/outbox/pass-on";
import { pack } from "@/lib/registers/outbox/passed-request";
import { readLost, type Lost } from "./fetch-lost";
import { happenedAt, type History } from "./history";
import type { Untold } from "./untold";

export interface Case {
  endpoint: Endpoint;
  source: Source;
  history: History;
  untold: Untold[];
  /** What the provider's list holds about the payment, from the endpoint's start on. */
  fetched: Lost[];
}

const SEED_CHARS = 32;

/** The lock keeps an erasure from dropping a record while a message is being made from it. */
async function lockBodies(tx: Transaction, untold: Untold[]): Promise<Map<string, Buffer | null>> {
  const ids = untold.map(({ record }) => record.id);
  await tx.db.execute(sql`select from notifications where ${isAnyOf(notifications.id, ids)} for share`);
  const rows = await tx.db
    .select({ id: receipts.id, body: receipts.body })
    .from(receipts)
    .where(and(isAnyOf(receipts.notificationId, ids), eq(receipts.id, receipts.notificationId)));
  return new Map(rows.map(({ id, body }) => [id, body]));
}

/** Whether the provider's list has served for a change, now or on an earlier day. */
async function servedByList(tx: Transaction, { endpoint, source, history, fetched }: Case) {
  const keepsMs = providerOf(source).sender.archive?.keepsMs;
  if (keepsMs === undefined) return () => false;
  const earlier = await tx.db.execute<{ at: string }>(sql`
    select created_at as at from (select * from ${messages} where subject_id = ${history.payment.id} offset 0) related
    where endpoint_id = ${endpoint.id} and origin = 'fetched'
      and (select origin from notifications where id = related.notification_id) <> 'listed'`);
  const readAt = [...earlier.map(({ at }) => Date.parse(at)), ...(fetched.length > 0 ? [+tx.now()] : [])];
  return ({ fact }: Untold) => readAt.some((at) => happenedAt(fact) <= at && at <= happenedAt(fact) + keepsMs);
}

/** The seed holds nothing that a restore would change, so a handler knows a stand-in that it has had. */
function compose({ source, history: { payment } }: Case, { fact, record }: Untold, body: Buffer, now: Date): Lost[] {
  // Under an id that is not the provider's, a handler would count the refund again when its own notification came.
  if (fact.kind === "refund_total" || (fact.kind !== "status" && (fact.standsIn || !fact.id))) return [];
  const what = fact.kind === "status" ? [fact.status] : [fact.kind, fact.id, fact.moved];
  const missed = {
    seed: hash("sha256", JSON.stringify([source.slug, payment.externalId, ...what])).slice(0, SEED_CHARS),
    mode: source.mode,
    pointId: source.apiPointId,
    payment: { externalId: payment.externalId, reference: payment.reference, currency: payment.currency ?? "" },
    change: fact,
    official: { type: record.type, record: parseJson(body) },
  };
  return (providerOf(source).sender.compose?.(missed, source.settings) ?? []).map((request) => {
    const lost = readLost(source, request, now);
    return { ...lost, gist: lost.gist ?? `${missed.seed} ${lost.type}` };
  });
}

function toMessage({ endpoint, history: { payment } }: Case, lost: Lost, origin: MessageOrigin, recordId: string) {
  const { type, headers, body, gist = "", externalId = payment.externalId } = lost;
  const [byId, byGist] = [newsKey(endpoint.id, "id", externalId), newsKey(endpoint.id, "gist", gist)];
  const keys = origin === "fetched" ? { newsKey: byId, standInKey: byGist } : { newsKey: byGist };
  return {
    ...keys,
    // Under the record's id, retention and erasure drop it together with the record.
    id: messageId(recordId, 1, keys.newsKey, endpoint.id),
    endpointId: endpoint.id,
    subjectId: payment.id,
    type,
    origin,
    notificationId: recordId,
    body: pack({ externalId, currency: payment.currency ?? undefined, headers, body }),
  };
}

/** Leaves out what the provider has sent itself, since that is passed on from the inbox. */
async function withoutReceived<One extends { lost: Lost }>(tx: Transaction, { source, history }: Case, all: One[]) {
  const ids = all.flatMap(({ lost }) => lost.externalId ?? []);
  const rows = await tx.db
    .select({ externalId: notifications.externalId })
    .from(notifications)
    .where(and(isAnyOf(notifications.externalId, ids), inSource(source.id)));
  const received = new Set<string | undefined>(rows.map(({ externalId }) => externalId));
  return all.filter(({ lost }) => {
    const saysTheSame = ({ isWebhook, type, news }: History["said"][number]) =>
      isWebhook && lost.gist !== undefined && gistOf(source, type, { payment: news }) === lost.gist;
    return !received.has(lost.externalId) && !history.said.some(saysTheSame);
  });
}

const NAMES = {
  capture: "a capture",
  refund: "a refund",
  refund_total: "a refund",
  dispute: "a dispute",
  fee: "a fee",
};
const nameOf = ({ fact }: Untold) => (fact.kind === "status" ? `the status ${fact.status}` : NAMES[fact.kind]);

/** `cause` is set if some of it cannot be told. */
export async function makeUp(tx: Transaction, one: Case): Promise<{ messages: Passed[]; cause: string | null }> {
  const { endpoint, source, untold, fetched } = one;
  const provider = providerOf(source);
  // A call that means "fetch it again" gets the end of its type only from the fetch.
  const takes = ({ type }: Lost) =>
    takesType(endpoint, type) ||
    (provider.sender.everyCallIsNews === true && endpoint.types.some((taken) => taken.startsWith(`${type}.`)));
  const bodies = await lockBodies(tx, untold);
  const isServed = await servedByList(tx, one);
  const found: { lost: Lost; origin: MessageOrigin; recordId: string }[] = [];
  const left: Untold[] = [];
  for (const change of untold) {
    const body = bodies.get(change.record.id);
    if (body && isServed(change)) continue;
    const composed = body ? compose(one, change, body, tx.now()) : [];
    // A provider with a list sends more for a payment than can be composed, and the handler may take only the rest.
    const mustBeTaken = provider.sender.archive && change.fact.kind === "status" && change.fact.status === "paid";
    if (!composed.some((lost) => !mustBeTaken || takes(lost))) left.push(change);
    found.push(...composed.map((lost) => ({ lost, origin: "composed" as const, recordId: change.record.id })));
  }
  const recordId = untold.findLast(({ record }) => bodies.get(record.id))?.record.id;
  if (recordId) found.push(...fetched.map((lost) => ({ lost, origin: "fetched" as const, recordId })));

  const wanted = (await withoutReceived(tx, one, found)).filter(({ lost }) => takes(lost));
  const title = provider.titleOf?.(source.settings) ?? provider.title;
  const why = left.some(({ record }) => !bodies.get(record.id))
    ? "the official record that showed it is no longer kept"
    : `none that the handler would take for ${title}’s own can be made from the official record`;
  const what = [...new Set(left.map(nameOf))].join(" and ");
  return {
    messages: wanted.map((each) => toMessage(one, each.lost, each.origin, each.recordId)),
    cause: left.length > 0 ? `No notification came for ${what}, and ${why}.` : null,
  };
}
