import { and, desc, eq, isNull, sql } from "drizzle-orm";
import { z } from "zod";
import { endpoints, missedNotifications } from "@/db/schema/outbox";
import { payments } from "@/db/schema/payments";
import { id } from "@/lib/kernel/api/fields";
import { paging, readCursor, toPage, type Page } from "@/lib/kernel/api/paging";
import type { Context } from "@/lib/kernel/context";

export const missedFilter = z.object({ endpoint: id.optional(), payment: id.optional(), ...paging });

export const missedView = z.object({
  payment: z.object({ id: z.string(), externalId: z.string(), reference: z.string().nullable() }),
  endpoint: z.object({ id: z.string(), name: z.string() }),
  cause: z.string().nullable().describe("Why the handler has not been told. Null before the first try."),
  nextTryAt: z.date().nullable().describe("Null if it cannot be told, unless the provider's own notification comes."),
});

export async function listMissed(
  ctx: Context,
  { endpoint, payment, cursor, limit }: z.infer<typeof missedFilter>,
): Promise<Page<z.infer<typeof missedView>>> {
  const { paymentId, endpointId, cause, dueAt } = missedNotifications;
  const before = cursor ? readCursor(cursor.split("."), z.tuple([id, id])) : undefined;
  const rows = await ctx.db
    .select({
      payment: { id: payments.id, externalId: payments.externalId, reference: payments.reference },
      endpoint: { id: endpoints.id, name: endpoints.name },
      cause,
      nextTryAt: dueAt,
    })
    .from(missedNotifications)
    .innerJoin(payments, eq(payments.id, paymentId))
    .innerJoin(endpoints, and(eq(endpoints.id, endpointId), isNull(endpoints.removedAt)))
    .where(
      and(
        endpoint ? eq(endpointId, endpoint) : undefined,
        payment ? eq(paymentId, payment) : undefined,
        before && sql`(${paymentId}, ${endpointId}) < (${before[0]}::uuid, ${before[1]}::uuid)`,
      ),
    )
    .orderBy(desc(paymentId), desc(endpointId))
    .limit(limit + 1);
  return toPage(rows, limit, (row) => `${row.payment.id}.${row.endpoint.id}`);
}
