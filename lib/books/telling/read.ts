// Whether each endpoint has had each message that matters about a payment.
import { and, eq, isNull, sql } from "drizzle-orm";
import { arrayOf } from "@/db/bulk";
import { endpoints, type Endpoint } from "@/db/schema/outbox";
import type { Payment } from "@/db/schema/payments";
import type { Context } from "@/lib/kernel/context";
import { groupBy } from "@/lib/kernel/grouping";
import { showMessages } from "@/lib/registers/outbox/messages/view";
import type { SourcesById } from "@/lib/registers/sources/find";
import { handlerTellings, messageKeys } from "./handlers";
import { mattersOf, type Matter, type Telling } from "./matters";

const TOP_UP_TYPE = "top_up.settled";

/**
 * A wallet's messages name their payment only in the body. Once that has expired, the message that was written with
 * the credit is taken for it.
 */
const IS_OF_CREDIT = sql`type in ('wallet.credited', ${TOP_UP_TYPE}) and case when body is not null
  then strpos(body, matter.payment_id::text) > 0 or strpos(body, '"key":"' || matter.top_up_key || '"') > 0
  else exists (select from transfers where payment_id = matter.payment_id and wallet_id = matter.subject_id
    and recorded_at between messages.created_at - interval '5 s' and messages.created_at + interval '5 s') end`;

/** By the matter's place in the list, each endpoint's latest message about it. */
async function latestMessages(ctx: Context, matters: Matter[], rows: Payment[]) {
  const column = (type: string, of: (matter: Matter) => string | null | undefined) => arrayOf(matters.map(of), type);
  const keys = await ctx.db.execute<{ place: number; endpointId: string; seq: string }>(sql`
    select place::int - 1 as place, latest.* from unnest(
      ${column("uuid", ({ subject }) => subject.id)}, ${column("text", ({ type }) => type)},
      ${column("uuid", ({ paymentId }) => paymentId)},
      ${column("text", ({ paymentId }) => rows.find(({ id }) => id === paymentId)?.topUpKey)}
    ) with ordinality as matter(subject_id, wanted, payment_id, top_up_key, place), lateral (
      select endpoint_id as "endpointId", max(seq) as seq
      from (select * from messages where subject_id = matter.subject_id offset 0) messages
      where case when wanted = 'wallet.credited' then ${IS_OF_CREDIT} else type = wanted and origin is null end
      group by endpoint_id
    ) latest`);
  const shown = await showMessages(ctx, messageKeys(keys));
  const bySeq = new Map(shown.map((message) => [String(message.seq), message]));
  return (place: number, endpointId: string) =>
    bySeq.get(String(keys.find((key) => key.place === place && key.endpointId === endpointId)?.seq));
}

const hears = ({ sourceIds }: Endpoint, sourceId: number | null): boolean =>
  sourceIds.length === 0 || sourceIds.some((id) => id === sourceId);

const takes = (endpoint: Endpoint, { type, sourceId }: Matter): boolean =>
  hears(endpoint, sourceId) && (endpoint.types.length === 0 || endpoint.types.includes(type));

const isHelpDesk = ({ types }: Endpoint): boolean =>
  types.length > 0 && types.every((type) => type.startsWith("exception."));

/** By payment. An endpoint that hears only of exceptions or of other sources, and has had nothing about it, is left out. */
export async function readTellings(ctx: Context, sources: SourcesById, rows: Payment[]) {
  const all = await ctx.db
    .select()
    .from(endpoints)
    .where(and(eq(endpoints.kind, "webhook"), isNull(endpoints.removedAt), isNull(endpoints.listensUntil)))
    .orderBy(endpoints.id);
  if (all.length === 0) return new Map<string, Telling[]>();
  const matters = await mattersOf(ctx, rows);
  const messageOf = await latestMessages(ctx, matters, rows);
  const sourceIds = new Map(rows.map(({ id, sourceId }) => [id, sourceId]));
  const inFormat = (format: Endpoint["format"]) => all.filter((endpoint) => endpoint.format === format);
  const tellings = matters.flatMap((matter, place) =>
    inFormat("quittance").flatMap((endpoint): Telling[] => {
      const source = sources(sourceIds.get(matter.paymentId) ?? 0);
      const message = messageOf(place, endpoint.id);
      if (message) return [{ ...matter, type: message.type, endpoint, state: message.state, message }];
      if (endpoint.mode !== source.mode || !hears(endpoint, source.id) || isHelpDesk(endpoint)) return [];
      return [{ ...matter, endpoint, state: takes(endpoint, matter) ? "never_sent" : "not_taken" }];
    }),
  );
  return groupBy(
    [...tellings, ...(await handlerTellings(ctx, inFormat("provider"), matters))],
    ({ paymentId }) => paymentId,
  );
}
