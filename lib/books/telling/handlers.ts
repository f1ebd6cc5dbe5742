// An endpoint with the format `provider` is told by the provider's own notifications, which have no types of ours.
import { sql } from "drizzle-orm";
import { arrayOf, isAnyOf } from "@/db/bulk";
import type { Fact, Reading } from "@/db/formats/facts";
import { toMicros } from "@/db/micros";
import { missedNotifications, type Endpoint } from "@/db/schema/outbox";
import type { Context } from "@/lib/kernel/context";
import { showMessages } from "@/lib/registers/outbox/messages/view";
import type { Matter, Telling } from "./matters";

const MAX_PER_PAYMENT = 50;
const WORST_FIRST: Telling["state"][] = ["undelivered", "retrying", "queued", "delivered"];

function tellsOf(type: string, fact: Fact): boolean {
  if (fact.kind === "status") return type === `payment.${fact.status}`;
  if (fact.kind === "refund_total") return type === "payment.refunded" && toMicros(fact.amount) > 0n;
  const types: Record<string, string> = {
    capture: "payment.paid",
    refund: "payment.refunded",
    dispute: "payment.disputed",
  };
  return "moved" in fact && fact.moved && type === types[fact.kind];
}

async function passedMessages(ctx: Context, paymentIds: string[]) {
  const rows = await ctx.db.execute<{ endpointId: string; seq: string; facts: Reading | null }>(sql`
    select passed.* from unnest(${arrayOf(paymentIds, "uuid")}) as asked, lateral (
      select endpoint_id as "endpointId", seq, (select facts from notifications where id = notification_id)
      from (select * from messages where subject_id = asked offset 0) messages
      where origin is not null order by seq desc limit ${MAX_PER_PAYMENT}
    ) passed`);
  const facts = new Map(rows.map(({ seq, facts }) => [Number(seq), facts?.payment?.facts ?? []]));
  return (await showMessages(ctx, messageKeys(rows))).map((message) => ({
    message,
    facts: facts.get(message.seq) ?? [],
  }));
}

/** For `showMessages`. */
export function messageKeys(keys: { endpointId: string; seq: string }[]) {
  const [endpointIds, seqs] = [keys.map(({ endpointId }) => endpointId), keys.map(({ seq }) => seq)];
  return sql`select distinct * from unnest(${arrayOf(endpointIds, "uuid")}, ${arrayOf(seqs, "bigint")}) as given(endpoint_id, seq)`;
}

/** Several notifications may say the same, and a handler may act on any, so the one that fared worst counts. */
export async function handlerTellings(ctx: Context, handlers: Endpoint[], matters: Matter[]): Promise<Telling[]> {
  if (handlers.length === 0) return [];
  const own = matters.filter(({ subject }) => subject.kind === "payment");
  const paymentIds = [...new Set(own.map(({ paymentId }) => paymentId))];
  const passed = await passedMessages(ctx, paymentIds);
  const missed = await ctx.db
    .select()
    .from(missedNotifications)
    .where(isAnyOf(missedNotifications.paymentId, paymentIds));
  return handlers.flatMap((endpoint) =>
    own.flatMap((matter): Telling[] => {
      if (!endpoint.sourceIds.some((id) => id === matter.sourceId)) return [];
      const [message] = passed
        .filter(({ message }) => message.endpoint.id === endpoint.id && message.subjectId === matter.paymentId)
        .flatMap(({ message, facts }) => (facts.some((fact) => tellsOf(matter.type, fact)) ? message : []))
        .sort((a, b) => WORST_FIRST.indexOf(a.state) - WORST_FIRST.indexOf(b.state));
      if (message) return [{ ...matter, endpoint, state: message.state, message }];
      const lost = missed.find((row) => row.endpointId === endpoint.id && row.paymentId === matter.paymentId);
      if (!lost) return [{ ...matter, endpoint, state: "not_taken" }];
      return [{ ...matter, endpoint, state: lost.dueAt ? "queued" : "never_sent", cause: lost.cause }];
    }),
  );
}
