// Live messages pass a backfill, but none may pass the past of its own payment.
import { and, eq, isNull } from "drizzle-orm";
import { isAnyOf } from "@/db/bulk";
import { backfills, endpoints } from "@/db/schema/outbox";
import type { Transaction } from "@/lib/kernel/context";
import type { MessageDraft } from "@/lib/registers/outbox/enqueue";
import { yieldToStandIns } from "@/lib/registers/outbox/pass-on";
import { storeMessages } from "@/lib/registers/outbox/store";
import { readPast, type Position } from "./past-pages";

/** Writes now what these endpoints' backfills would write later about these payments. They then skip it. */
export async function writePastFirst(
  tx: Transaction,
  endpointIds: string[],
  ahead: { paymentIds: string[]; live: MessageDraft[] },
): Promise<void> {
  if (ahead.paymentIds.length === 0) return;
  const running = await tx.db
    .select({ backfill: backfills, endpoint: endpoints })
    .from(backfills)
    .innerJoin(endpoints, eq(endpoints.id, backfills.endpointId))
    .where(and(isAnyOf(backfills.endpointId, endpointIds), isNull(backfills.endedAt)))
    .orderBy(backfills.since);
  for (const { backfill, endpoint } of running)
    for (let position: Position | undefined = backfill; position?.stage === "notifications";) {
      const page = await readPast(tx, endpoint, position, { ahead });
      await yieldToStandIns(tx, page.messages);
      await storeMessages(tx, page.messages);
      position = page.next && { ...backfill, ...page.next };
    }
}
