// Adding a list and discarding one.
import { eq, sql } from "drizzle-orm";
import { z } from "zod";
import { insertMany } from "@/db/bulk";
import { toMicros } from "@/db/micros";
import { shadowComparisons, shadowOrders, shadowWatch, type ShadowComparison } from "@/db/schema/shadow";
import type { Actor } from "@/lib/kernel/access";
import { amount, currency, id, instant, mode, sourceSlug } from "@/lib/kernel/api/fields";
import { edge, instantOf } from "@/lib/kernel/calendar/edges";
import { readCompany } from "@/lib/kernel/company/read";
import { transaction, type Context, type Transaction } from "@/lib/kernel/context";
import { newId } from "@/lib/kernel/ids";
import { found, Refusal } from "@/lib/kernel/refusal";
import { excerpt } from "@/lib/kernel/text";
import { recordAudit } from "@/lib/registers/audit/record";
import { requireOwner } from "@/lib/registers/exceptions/owners";
import { findSource } from "@/lib/registers/sources/find";
import { compare } from "./compare";
import { endOf, inScope, lockScope, nextListTime, type Scope } from "./lists";
import { MAX_ORDERS, sumOrders, type ListedOrder } from "./orders";
import { fileAnswers, readOrdersFile } from "./read-file";

/** More than this is a list that does not fit, and would bury its owner. */
const MAX_GAPS = 2000;
const MAX_PAYMENTS = 2 * MAX_ORDERS;

export const comparisonInput = z.object({
  source: sourceSlug.optional().describe("Only this source's payments. Without it, give `mode`."),
  mode: mode.optional().describe("The payments of every source in this mode."),
  from: edge.describe("An instant, or a day, which means its start in the company's time zone."),
  to: edge.describe("Likewise, and excluded. The list must hold every order that was fulfilled in between."),
  ownerId: id.optional().describe("Who gets the gaps; the caller if absent."),
  orders: z
    .array(z.object({ reference: z.string().trim().min(1, "must not be empty").max(255), amount, currency }))
    .optional()
    .describe("A `reference` is the payment's own, or the provider's id for it."),
  file: z.file().optional().describe("A CSV or xlsx file, in place of `orders`."),
  ...fileAnswers.shape,
});
type Input = z.infer<typeof comparisonInput>;

async function scopeOf(ctx: Context, { source, mode }: Input): Promise<Scope> {
  if (source === undefined) {
    if (!mode) throw new Refusal(400, "mode: is required without a source");
    return { mode, sourceId: null };
  }
  const known = await findSource(ctx, source);
  if (mode && mode !== known.mode) throw new Refusal(422, `mode: ${source} is a ${known.mode} source`);
  return { mode: known.mode, sourceId: known.id };
}

async function rangeOf(ctx: Context, input: Input): Promise<{ from: Date; to: Date }> {
  const { timeZone } = await readCompany(ctx);
  const [from, to] = [instantOf(input.from, timeZone), instantOf(input.to, timeZone)];
  if (![from, to].every((at) => instant.safeParse(at).success))
    throw new Refusal(400, "from: the range must lie between 1970 and 9998");
  if (to <= from) throw new Refusal(400, "to: must be after from");
  if (from > ctx.now()) throw new Refusal(400, "from: must not be in the future");
  return { from, to };
}

async function ordersOf({ orders, file, ...answers }: Input): Promise<ListedOrder[]> {
  if (file && !orders) return readOrdersFile(file, answers);
  if (!orders || file) throw new Refusal(400, "Give either orders or a file.");
  const stray = Object.keys(fileAnswers.shape).find((name) => Reflect.get(answers, name) !== undefined);
  if (stray) throw new Refusal(400, `${stray}: is only for a file`);
  return orders.map((order) => ({ ...order, amount: toMicros(order.amount) }));
}

/** Whatever a list bears on, by coming or going: its range's payments, and the orders and gaps of the lists in that range. */
async function referencesAround(tx: Transaction, list: ShadowComparison): Promise<string[]> {
  const paid = await tx.db.execute<{ name: string }>(sql`
    select coalesce(reference, external_id) as name from payments
    where paid_at >= ${list.from} and paid_at < ${endOf(list)} and received > 0 and ${inScope(list)}
    limit ${MAX_PAYMENTS + 1}`);
  if (paid.length > MAX_PAYMENTS && !list.discardedAt)
    throw new Refusal(422, `The range has more than ${MAX_PAYMENTS} payments. Split it by date.`);
  const within = sql`comparison_id in (
    select id from shadow_comparisons where mode = ${list.mode} and source_id is not distinct from ${list.sourceId}::integer
      and "from" >= ${list.from} and "to" <= ${list.to})`;
  const listed = await tx.db.execute<{ name: string }>(sql`
    select reference as name from shadow_orders where ${within}
    union select reference from shadow_gaps where ${within}`);
  return [...paid, ...listed].map(({ name }) => name);
}

function refuseTooMany(gaps: number): void {
  if (gaps <= MAX_GAPS) return;
  throw new Refusal(
    422,
    `This list would leave more than ${MAX_GAPS} gaps, so nothing was kept. Check that its references are the payments' own, that its amounts are in major units and that it covers the whole range. A shorter range will show the differences.`,
  );
}

/** While there is no list the watch stands still, and the first need not make up for that time. */
async function watchFromNow(tx: Transaction, listId: string): Promise<void> {
  const set = { checkedAt: tx.now() };
  const setWhere = sql`not exists (select from shadow_comparisons where discarded_at is null and id <> ${listId})`;
  await tx.db.insert(shadowWatch).values(set).onConflictDoUpdate({ target: shadowWatch.id, set, setWhere });
}

export async function addComparison(ctx: Context, actor: Actor, input: Input): Promise<string> {
  const [scope, range] = [await scopeOf(ctx, input), await rangeOf(ctx, input)];
  const orders = sumOrders(await ordersOf(input));
  return transaction(ctx, async (tx) => {
    await lockScope(tx, scope);
    const ownerId = input.ownerId ?? actor.userId;
    await requireOwner(tx, ownerId);
    const createdAt = await nextListTime(tx);
    const fileName = input.file ? excerpt(input.file.name, 200) : null;
    const list = {
      id: newId(createdAt),
      ...scope,
      ...range,
      fileName,
      orders: orders.length,
      ownerId,
      createdAt,
      discardedAt: null,
    };
    await tx.db.insert(shadowComparisons).values(list);
    await watchFromNow(tx, list.id);
    await insertMany(
      tx.db,
      shadowOrders,
      orders.map((order) => ({ comparisonId: list.id, ...order })),
    );
    const because = "A later list from the app explains it.";
    await compare(tx, scope, await referencesAround(tx, list), { because, onCount: refuseTooMany });
    const details = { scope: input.source ?? scope.mode, ...range, orders: orders.length, ownerId };
    await recordAudit(tx, actor, { action: "shadowComparisons.create", subject: list.id, details });
    return list.id;
  });
}

/** Any list that it had replaced counts again. */
export async function discardComparison(tx: Transaction, id: string): Promise<void> {
  const thisOne = eq(shadowComparisons.id, id);
  const [stored] = await tx.db.select().from(shadowComparisons).where(thisOne);
  await lockScope(tx, found(stored, "comparison"));
  const [list] = await tx.db
    .update(shadowComparisons)
    .set({ discardedAt: tx.now() })
    .where(sql`${thisOne} and discarded_at is null`)
    .returning();
  if (!list) throw new Refusal(409, "It is discarded already.");
  await compare(tx, list, await referencesAround(tx, list), { because: "The list that showed it was discarded." });
  await tx.db.delete(shadowOrders).where(eq(shadowOrders.comparisonId, id));
}
