import { and, desc, eq, sql } from "drizzle-orm";
import { z } from "zod";
import { isProvidersOwn, notifications } from "@/db/schema/inbox";
import { walletEntries, type Entry } from "@/db/schema/wallets";
import { STEP_KINDS, TOP_UP_STATUSES, topUps, topUpSteps, type TopUp } from "@/db/schema/wallets-top-ups";
import { readWallet } from "@/lib/books/wallets/read";
import { isOpen } from "@/lib/books/wallets/top-ups/state";
import { id } from "@/lib/kernel/api/fields";
import { olderThan, paging, toPage } from "@/lib/kernel/api/paging";
import type { Context } from "@/lib/kernel/context";
import { formatAmount } from "@/lib/kernel/money/amount";
import { found } from "@/lib/kernel/refusal";
import { explainTopUp } from "./explain";

const MAX_STEPS_SHOWN = 200;

export const topUpView = z.object({
  id: z.string(),
  key: z.string().describe("Its UUID, the same as `id`: the idempotency key of every call to charge it."),
  walletId: z.string(),
  status: z.enum(TOP_UP_STATUSES),
  currency: z.string(),
  amount: z.string(),
  credited: z.string().nullable().describe("Set for a declined one too, if its money came all the same."),
  why: z.string(),
  entrySequence: z.int().nullable().describe("The entry that opened it."),
  externalId: z.string().nullable().describe("The processor's id for the charge."),
  paymentId: z.string().nullable(),
  sends: z.int(),
  declineCode: z.string().nullable(),
  declineReason: z.string().nullable(),
  failure: z
    .string()
    .nullable()
    .describe("Why the last call to the processor failed, if it did and the top-up is open."),
  needsDecision: z
    .boolean()
    .describe("It is too old to be sent again, and the processor shows no charge or cannot be asked."),
  openedAt: z.date(),
  closedAt: z.date().nullable(),
  nextTryAt: z.date().nullable(),
});

interface Row {
  topUp: TopUp;
  entry: Entry | null;
  failure: string | null;
}

function showTopUp({ topUp, entry, failure }: Row): z.infer<typeof topUpView> {
  const { currency, credited } = topUp;
  return {
    ...topUp,
    key: topUp.id,
    amount: formatAmount(topUp.amount, currency),
    credited: credited === null ? null : formatAmount(credited, currency),
    why: explainTopUp(topUp, entry),
    failure: isOpen(topUp) ? failure : null,
    needsDecision: isOpen(topUp) && topUp.alarm === "key_expired",
  };
}

const lastFailure = sql<string | null>`(
  select case kind when 'no_answer' then detail end from ${topUpSteps}
  where top_up_key = ${topUps.id} order by ${topUpSteps.id} desc limit 1
)`;

const withEntry = (ctx: Context) =>
  ctx.db
    .select({ topUp: topUps, entry: walletEntries, failure: lastFailure })
    .from(topUps)
    .leftJoin(
      walletEntries,
      and(eq(walletEntries.walletId, topUps.walletId), eq(walletEntries.sequence, topUps.entrySequence)),
    );

export const topUpFilter = z.object({ id, ...paging });

export async function listTopUps(ctx: Context, { id: walletId, cursor, limit }: z.infer<typeof topUpFilter>) {
  await readWallet(ctx, walletId);
  const rows = await withEntry(ctx)
    .where(and(eq(topUps.walletId, walletId), olderThan(topUps.id, cursor)))
    .orderBy(desc(topUps.id))
    .limit(limit + 1);
  return toPage(rows.map(showTopUp), limit, ({ key }) => key);
}

export const topUpDetail = topUpView.extend({
  timeline: z
    .array(
      z.object({
        at: z.date(),
        kind: z.enum([...STEP_KINDS, "notification"]),
        detail: z.string(),
        notificationId: z.string().nullable(),
      }),
    )
    .describe(`Oldest first: the last ${MAX_STEPS_SHOWN} steps and notifications.`),
});

export async function getTopUp(ctx: Context, key: string): Promise<z.infer<typeof topUpDetail>> {
  const topUp = showTopUp(found((await withEntry(ctx).where(eq(topUps.id, key)))[0], "top-up"));
  const steps = await ctx.db
    .select()
    .from(topUpSteps)
    .where(eq(topUpSteps.topUpKey, key))
    .orderBy(desc(topUpSteps.id))
    .limit(MAX_STEPS_SHOWN);
  const { id, receivedAt, type, origin, state } = notifications;
  const heard = topUp.paymentId
    ? await ctx.db
        .select({ id, receivedAt, type, origin, state })
        .from(notifications)
        .where(eq(notifications.paymentId, topUp.paymentId))
        .orderBy(desc(id))
        .limit(MAX_STEPS_SHOWN)
    : [];
  const timeline = [
    ...steps.map((step) => ({ ...step, notificationId: null })),
    ...heard.map((notification) => ({
      id: notification.id,
      at: notification.receivedAt,
      kind: "notification" as const,
      detail: `${isProvidersOwn(notification.origin) ? notification.type : "The processor's record"}: ${notification.state}`,
      notificationId: notification.id,
    })),
  ].sort((a, b) => (a.id < b.id ? -1 : 1));
  return { ...topUp, timeline: timeline.slice(-MAX_STEPS_SHOWN) };
}
