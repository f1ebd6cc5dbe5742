import { and, desc, eq, isNotNull, isNull, sql } from "drizzle-orm";
import { z } from "zod";
import { insertMany } from "@/db/bulk";
import { toMicros } from "@/db/micros";
import { recurringCharges, type RecurringCharge } from "@/db/schema/wallets";
import type { Actor } from "@/lib/kernel/access";
import { olderThan, toPage } from "@/lib/kernel/api/paging";
import { addDays } from "@/lib/kernel/calendar/days";
import { dueDay } from "@/lib/kernel/calendar/months";
import type { Context, Transaction } from "@/lib/kernel/context";
import { newId } from "@/lib/kernel/ids";
import { formatAmount } from "@/lib/kernel/money/amount";
import { found, Refusal } from "@/lib/kernel/refusal";
import type { NewCharge } from "./inputs";
import type { LockedWallet } from "./locked/locked-wallet";
import { checkMaySpend } from "./persons";
import { stillOwing } from "./post-charges";
import { readWallet } from "./read";
import { changeWallet } from "./save";

/** A first due day must be near the present, or a mistyped year would post years of fees at once, or none for years. */
const MAX_DAYS_BACK = 62;
const MAX_DAYS_AHEAD = 366;

export const chargeView = z.object({
  id: z.string(),
  walletId: z.string(),
  reference: z.string(),
  amount: z.string(),
  currency: z.string(),
  dayOfMonth: z.int(),
  nextDueOn: z.string().describe("The first period that is not posted, as a day in the company's time zone."),
  endedOn: z.string().nullable(),
});

const showCharge = (charge: RecurringCharge, currency: string): z.infer<typeof chargeView> => ({
  ...charge,
  amount: formatAmount(charge.amount, currency),
  currency,
});

function firstDueDay(today: string, dayOfMonth = Number(today.slice(8))): string {
  const thisMonth = dueDay(today, dayOfMonth, 0);
  return thisMonth >= today ? thisMonth : dueDay(today, dayOfMonth, 1);
}

export function draftCharge(locked: LockedWallet, input: NewCharge): RecurringCharge {
  const { today, wallet } = locked;
  const { reference, nextDueOn = firstDueDay(today, input.dayOfMonth) } = input;
  const { dayOfMonth = Number(nextDueOn.slice(8)) } = input;
  if (nextDueOn < addDays(today, -MAX_DAYS_BACK) || nextDueOn > addDays(today, MAX_DAYS_AHEAD))
    throw new Refusal(422, `nextDueOn: must be between ${MAX_DAYS_BACK} days ago and a year ahead, not ${nextDueOn}`);
  if (dueDay(nextDueOn, dayOfMonth, 0) !== nextDueOn)
    throw new Refusal(422, `dayOfMonth: a charge on day ${dayOfMonth} does not fall due on ${nextDueOn}`);
  locked.checkCharges = true;
  const amount = toMicros(input.amount);
  return { id: newId(locked.now), walletId: wallet.id, reference, amount, dayOfMonth, nextDueOn, endedOn: null };
}

export async function storeCharges(tx: Transaction, charges: RecurringCharge[]): Promise<void> {
  const stored = await insertMany(tx.db, recurringCharges, charges, sql`on conflict do nothing returning id`);
  const ids = new Set(stored.map(({ id }) => id));
  const taken = charges.find(({ id }) => !ids.has(id));
  if (taken) throw new Refusal(409, `reference: the wallet has a recurring charge for ${taken.reference} already`);
}

async function readCharge(ctx: Context, id: string) {
  const [row] = await ctx.db.select().from(recurringCharges).where(eq(recurringCharges.id, id));
  const charge = found(row, "recurring charge");
  return showCharge(charge, (await readWallet(ctx, charge.walletId)).currency);
}

/** Adds a recurring charge. If it is due already, it is posted in the same commit. */
export async function addCharge(ctx: Context, actor: Actor, walletId: string, input: NewCharge) {
  const id = await changeWallet(ctx, walletId, async (locked, tx) => {
    checkMaySpend(actor, locked.wallet);
    const charge = draftCharge(locked, input);
    await storeCharges(tx, [charge]);
    return charge.id;
  });
  return readCharge(ctx, id);
}

/** Ends a recurring charge. Months that are already due must still be paid. */
export async function endCharge(ctx: Context, id: string) {
  const { walletId } = await readCharge(ctx, id);
  await changeWallet(ctx, walletId, async (locked, tx) => {
    locked.checkCharges = true;
    await tx.db
      .update(recurringCharges)
      .set({ endedOn: locked.today })
      .where(and(eq(recurringCharges.id, id), isNull(recurringCharges.endedOn)));
  });
  return readCharge(ctx, id);
}

export async function listCharges(
  ctx: Context,
  { id, ended, cursor, limit }: { id: string; ended?: boolean; cursor?: string; limit: number },
) {
  const { currency } = await readWallet(ctx, id);
  const rows = await ctx.db
    .select()
    .from(recurringCharges)
    .where(
      and(
        eq(recurringCharges.walletId, id),
        ended ? isNotNull(recurringCharges.endedOn) : stillOwing,
        olderThan(recurringCharges.id, cursor),
      ),
    )
    .orderBy(desc(recurringCharges.id))
    .limit(limit + 1);
  return toPage(
    rows.map((charge) => showCharge(charge, currency)),
    limit,
    (charge) => charge.id,
  );
}
