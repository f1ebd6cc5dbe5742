import { eq } from "drizzle-orm";
import { endpoints, type Endpoint } from "@/db/schema/outbox";
import { spellTime } from "@/lib/kernel/calendar/days";
import { transaction, type Context } from "@/lib/kernel/context";
import { HOUR_MS, later } from "@/lib/kernel/durations";
import { healExceptions, raiseExceptions, type ExceptionDraft, type Healing } from "@/lib/registers/exceptions/raise";
import { inIndexOrder } from "@/lib/registers/outbox/backlog";
import { backlogFigures } from "@/lib/registers/outbox/endpoints/list";
import { isSwitchedOff } from "@/lib/registers/outbox/sending/lease";

const FAILING_LIMIT_MS = HOUR_MS;
const PAUSE_LIMIT_MS = HOUR_MS;

const pauseKey = ({ id }: Endpoint) => `silence/pause/${id}`;

const forgottenPause = (endpoint: Endpoint, since: Date): ExceptionDraft => ({
  key: pauseKey(endpoint),
  kind: "sending_paused",
  fault: `Sending to ${endpoint.name} is paused.`,
  cause: `Messages for ${endpoint.name} have waited since ${spellTime(since)}, because ${endpoint.paused ? "it" : "the whole outbox"} is paused.`,
  severity: endpoint.mode === "test" ? "low" : undefined,
  mode: endpoint.mode,
  ownerId: endpoint.ownerId,
  link: endpoint.paused ? `/endpoints/${endpoint.id}` : "/endpoints",
});

/** A message takes over sixteen hours to become undelivered. Its endpoint's owner should hear of an outage, or a pause, sooner. */
export async function watchEndpoints(ctx: Context): Promise<void> {
  const raised: ExceptionDraft[] = [];
  const healed: Healing[] = [];
  const failingBefore = later(ctx.now(), -FAILING_LIMIT_MS);
  const rows = await inIndexOrder(ctx, ({ db }) =>
    db
      .select({ endpoint: endpoints, isOff: isSwitchedOff, ...backlogFigures })
      .from(endpoints)
      .where(eq(endpoints.kind, "webhook")),
  );
  for (const { endpoint, isOff, retrying, oldestWaitingAt } of rows) {
    const { id, name, ownerId, failingSince, removedAt } = endpoint;
    if (isOff && !removedAt && oldestWaitingAt && later(oldestWaitingAt, PAUSE_LIMIT_MS) <= ctx.now())
      raised.push(forgottenPause(endpoint, oldestWaitingAt));
    else healed.push({ key: pauseKey(endpoint), because: "No message waits behind a pause any more." });

    const key = `silence/endpoint/${id}`;
    if (removedAt || retrying === 0 || !failingSince || failingSince > failingBefore) {
      healed.push({ key, because: "Messages are no longer piling up for this endpoint." });
    } else {
      const cause = `${name} has acknowledged nothing since ${spellTime(failingSince)}, and its messages are piling up.`;
      const fault = `Messages are piling up for ${name}.`;
      raised.push({ key, kind: "backlog_growing", fault, cause, ownerId, link: `/endpoints/${id}` });
    }
  }
  await transaction(ctx, async (tx) => {
    await healExceptions(tx, healed);
    await raiseExceptions(tx, raised);
  });
}
