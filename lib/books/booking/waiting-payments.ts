import { and, eq, notExists } from "drizzle-orm";
import { decisions } from "@/db/schema/decisions";
import { exceptions } from "@/db/schema/exceptions";
import { payments } from "@/db/schema/payments";
import { sources } from "@/db/schema/sources";
import { wallets } from "@/db/schema/wallets";
import { transaction, type Context } from "@/lib/kernel/context";
import { reallocate } from "./reallocate";

const BATCH_SIZE = 200;

/** Credits payments that came before their wallet was made, unless a person has dealt with them since. */
export async function creditWaitingPayments(ctx: Context): Promise<boolean> {
  const waiting = await ctx.db
    .select({ id: payments.id })
    .from(exceptions)
    .innerJoin(payments, eq(payments.id, exceptions.paymentId))
    .innerJoin(sources, eq(sources.id, payments.sourceId))
    .innerJoin(wallets, and(eq(wallets.reference, payments.walletReference), eq(wallets.mode, sources.mode)))
    .where(
      and(
        eq(exceptions.kind, "wallet_not_credited"),
        eq(exceptions.status, "open"),
        eq(wallets.currency, payments.currency),
        eq(wallets.imported, false),
        notExists(
          ctx.db
            .select()
            .from(decisions)
            .where(
              and(
                eq(decisions.paymentId, payments.id),
                eq(decisions.kind, "acceptance"),
                eq(decisions.exceptionKind, "wallet_not_credited"),
              ),
            ),
        ),
      ),
    )
    .limit(BATCH_SIZE);
  if (waiting.length === 0) return false;
  const ids = waiting.map(({ id }) => id);
  const { transfers } = await transaction(ctx, (tx) => reallocate(tx, ids));
  return transfers.length >= BATCH_SIZE;
}
