import { and, eq, gt, sql } from "drizzle-orm";
import { rejections } from "@/db/schema/rejections";
import type { Source } from "@/db/schema/sources";
import type { Transaction } from "@/lib/kernel/context";

/** They stay stored and can still be admitted, and any money that they speak of keeps its exception. Gives how many. */
export async function dismissRejections(tx: Transaction, source: Source): Promise<number> {
  const dismissed = await tx.db
    .update(rejections)
    .set({ dismissedTries: sql`${rejections.tries}` })
    .where(and(eq(rejections.sourceId, source.id), gt(rejections.tries, rejections.dismissedTries)))
    .returning({ id: rejections.id });
  return dismissed.length;
}
