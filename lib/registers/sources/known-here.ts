import { and, eq, gte, isNotNull, isNull } from "drizzle-orm";
import { isAnyOf } from "@/db/bulk";
import { payments } from "@/db/schema/payments";
import type { Context } from "@/lib/kernel/context";
import type { KnownHere } from "@/lib/providers/contract/records";

export function knownHere({ db }: Context, sourceId: number): KnownHere {
  const { account, externalId } = payments;
  const ofSource = eq(payments.sourceId, sourceId);
  return {
    async accounts(since) {
      const recent = and(ofSource, since && gte(payments.updatedAt, since));
      const connected = await db
        .selectDistinct({ account })
        .from(payments)
        .where(and(recent, isNotNull(account)));
      if (connected.length === 0) return [null];
      // A Connect endpoint hears nothing of the platform's own account, which then is not this source's to compare.
      const isOwn = and(recent, isNull(account), isNotNull(payments.status));
      const own = await db.select({ account }).from(payments).where(isOwn).limit(1);
      return [...own, ...connected].map((row) => row.account);
    },

    async accountOf(id) {
      const [row] = await db
        .select({ account })
        .from(payments)
        .where(and(eq(externalId, id), ofSource));
      return row?.account ?? null;
    },

    async referenceOf(id) {
      const [row] = await db
        .select({ reference: payments.reference })
        .from(payments)
        .where(and(eq(externalId, id), ofSource));
      return row?.reference ?? null;
    },

    async paidSince(ids, at) {
      const isLate = and(isAnyOf(externalId, ids), ofSource, gte(payments.paidAt, at));
      return new Set((await db.select({ externalId }).from(payments).where(isLate)).map((row) => row.externalId));
    },
  };
}
