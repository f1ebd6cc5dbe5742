import { and, desc, eq, isNull, or, sql } from "drizzle-orm";
import { z } from "zod";
import { isAnyOf } from "@/db/bulk";
import { backfills, endpoints, messages, type Endpoint } from "@/db/schema/outbox";
import { users } from "@/db/schema/people";
import type { Actor } from "@/lib/kernel/access";
import { person } from "@/lib/kernel/api/fields";
import { transaction, type Context, type Transaction } from "@/lib/kernel/context";
import { wake } from "@/lib/kernel/duty";
import { newId } from "@/lib/kernel/ids";
import { found, Refusal } from "@/lib/kernel/refusal";
import { isWebhook, lockEndpoint } from "@/lib/registers/outbox/endpoints/change";
import { noteFindings } from "@/lib/registers/outbox/missed";
import { yieldToStandIns } from "@/lib/registers/outbox/pass-on";
import { storeMessages } from "@/lib/registers/outbox/store";
import { loadSources } from "@/lib/registers/sources/find";
import { readHistories, startFor } from "./history";
import { firstPlace, PAGE_ROWS, readPast, type PastPage, type Position } from "./past-pages";
import { findUntold } from "./untold";

export const BACKFILL_DUTY = "backfill";

const MAX_RUNNING = 5;
const PREVIEW_PAGES = 10;
const SHOWN = 20;

export const backfillView = z.object({
  id: z.string(),
  from: z.date(),
  reason: z.string(),
  by: person,
  requestedAt: z.date(),
  status: z.enum(["running", "done", "stopped"]).describe("Done once all its messages are written."),
  written: z.int().describe("Messages that the endpoint had not had. Those for lost notifications are not counted."),
  expired: z.int().describe("Notifications that cannot be sent, because their bodies are no longer kept."),
});

export const backfillPreview = z.object({
  messages: z.int().describe("Those that the endpoint has not had."),
  lost: z.int().describe("Payments with news that no notification brought, for which more may be fetched or composed."),
  expired: z.int(),
  partial: z.boolean().describe("Only the start of the range was counted."),
});

export async function listBackfills(ctx: Context, endpointId: string): Promise<z.infer<typeof backfillView>[]> {
  const rows = await ctx.db
    .select({ row: backfills, by: { id: users.id, email: users.email, name: users.name } })
    .from(backfills)
    .innerJoin(users, eq(users.id, backfills.userId))
    .where(eq(backfills.endpointId, endpointId))
    .orderBy(desc(backfills.id))
    .limit(SHOWN);
  return rows.map(({ row: { id, since, reason, requestedAt, endedAt, stopped, written, expired }, by }) => {
    const status = stopped ? "stopped" : endedAt ? "done" : "running";
    return { id, from: since, reason, by, requestedAt, status, written, expired };
  });
}

function checkStart(ctx: Context, since: Date): void {
  if (since > ctx.now()) throw new Refusal(422, "from: must not be in the future");
}

export async function startBackfill(tx: Transaction, actor: Actor, endpointId: string, since: Date, reason: string) {
  await lockEndpoint(tx, endpointId);
  checkStart(tx, since);
  const running = and(eq(backfills.endpointId, endpointId), isNull(backfills.endedAt));
  if ((await tx.db.$count(backfills, running)) >= MAX_RUNNING)
    throw new Refusal(409, `${MAX_RUNNING} backfills of this endpoint are running. Wait for them, or stop them.`);
  const requestedAt = tx.now();
  const id = newId(requestedAt);
  await tx.db
    .insert(backfills)
    .values({ id, endpointId, since, userId: actor.userId, reason, requestedAt, ...firstPlace(since) });
  wake(tx, BACKFILL_DUTY);
  return found(
    (await listBackfills(tx, endpointId)).find((one) => one.id === id),
    "backfill",
  );
}

async function countLost(tx: Transaction, paymentIds: string[], since: Date): Promise<number> {
  const histories = [...(await readHistories(tx, paymentIds)).values()];
  const payments = histories.map(({ payment }) => payment);
  const sources = await loadSources(tx, payments);
  return histories.filter((one) => findUntold(one, startFor(sources(one.payment.sourceId), since)).length > 0).length;
}

export async function previewBackfill(tx: Transaction, endpointId: string, since: Date) {
  const [row] = await tx.db
    .select()
    .from(endpoints)
    .where(and(eq(endpoints.id, endpointId), isWebhook));
  const endpoint = found(row, "endpoint");
  checkStart(tx, since);
  const keyOf = new Map<string, string | undefined>();
  const recorded: string[] = [];
  let expired = 0;
  let position: Position | undefined = { since, requestedAt: tx.now(), ...firstPlace(since) };
  for (let pages = 0; position && pages < PREVIEW_PAGES; pages++) {
    const page: PastPage = await readPast(tx, endpoint, position, { lock: false });
    for (const { id, newsKey } of page.messages) keyOf.set(id, newsKey);
    recorded.push(...page.recordedPaymentIds);
    expired += page.expired;
    position = page.next && { ...position, ...page.next };
  }
  const isHad = or(isAnyOf(messages.id, [...keyOf.keys()]), isAnyOf(messages.newsKey, [...keyOf.values()]));
  return {
    messages: keyOf.size - (await tx.db.$count(messages, isHad)),
    lost: await countLost(tx, recorded, since),
    expired,
    partial: position !== undefined,
  };
}

/** The next page waits until most of the last has left, so that a live message is never behind more than a few. */
const hasRoom = sql`(select count(*) from (
  select from backlog where endpoint_id = ${backfills.endpointId} and background and state <> 'undelivered'
  limit ${PAGE_ROWS}) waiting) < ${PAGE_ROWS}`;

const isOldest = sql`not exists (
  select from backfills earlier
  where earlier.endpoint_id = ${backfills.endpointId} and earlier.ended_at is null and earlier.id < ${backfills.id})`;

async function writePage(tx: Transaction, endpoint: Endpoint, id: string): Promise<boolean> {
  const mine = and(eq(backfills.id, id), isNull(backfills.endedAt));
  const [backfill] = await tx.db.select().from(backfills).where(mine).for("no key update", { skipLocked: true });
  if (!backfill) return false;
  const page = await readPast(tx, endpoint, backfill);
  await yieldToStandIns(tx, page.messages);
  const written = await storeMessages(tx, page.messages, true);
  const about = { endpointId: endpoint.id, since: backfill.since, byLookup: false };
  const findings = page.recordedPaymentIds.map((paymentId) => ({ ...about, paymentId }));
  await noteFindings(tx, findings, true);
  const counts = { written: backfill.written + written, expired: backfill.expired + page.expired };
  await tx.db
    .update(backfills)
    .set({ ...counts, ...(page.next ?? { endedAt: tx.now() }) })
    .where(mine);
  return true;
}

/** Takes each endpoint's oldest backfill a page on. */
export async function advanceBackfills(ctx: Context): Promise<boolean> {
  const due = await ctx.db
    .select({ id: backfills.id, endpoint: endpoints })
    .from(backfills)
    .innerJoin(endpoints, eq(endpoints.id, backfills.endpointId))
    .where(and(isNull(backfills.endedAt), isOldest, hasRoom));
  let advanced = false;
  for (const { id, endpoint } of due) if (await transaction(ctx, (tx) => writePage(tx, endpoint, id))) advanced = true;
  return advanced;
}
