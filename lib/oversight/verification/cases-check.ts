// Whether the stored refunds and disputes are those that their payments' facts give.
import { and, eq } from "drizzle-orm";
import { isAnyOf } from "@/db/bulk";
import { toDecimal } from "@/db/micros";
import { caseBacklog, disputes, refunds } from "@/db/schema/refunds-and-disputes";
import type { Cases } from "@/lib/books/payments/cases";
import type { Context } from "@/lib/kernel/context";
import { groupBy } from "@/lib/kernel/grouping";

type Part = Cases["refunds" | "disputes"][number];
type Shown = Pick<Part, "externalId" | "status" | "amount" | "currency" | "moved" | "reason"> & {
  bankReference?: string | null;
  respondBy?: Date | null;
};

function spell({ externalId, status, amount, currency, moved, reason, bankReference, respondBy }: Shown): string {
  const details = [status, moved ? "moved" : "not moved", reason, bankReference, respondBy?.toISOString()];
  return `${externalId} of ${toDecimal(amount)} ${currency} (${details.filter(Boolean).join(", ")})`.trim();
}

function difference(noun: string, stored: Shown[] = [], derived: Shown[]): string | undefined {
  const [are, shouldBe] = [stored, derived].map((parts) => parts.map(spell).sort().join("; ") || "none");
  return are === shouldBe ? undefined : `Its ${noun} are ${are}; its facts give ${shouldBe}.`;
}

/** Gives what is wrong with the rows of one of these payments. Those that still wait for their rows have no fault. */
export async function caseChecker({ db }: Context, paymentIds: string[]) {
  const ofPayment = <Row extends { paymentId: string }>(rows: Row[]) => groupBy(rows, ({ paymentId }) => paymentId);
  const refundsOf = ofPayment(await db.select().from(refunds).where(isAnyOf(refunds.paymentId, paymentIds)));
  const disputesOf = ofPayment(await db.select().from(disputes).where(isAnyOf(disputes.paymentId, paymentIds)));
  const waiting = await db
    .select()
    .from(caseBacklog)
    .where(and(eq(caseBacklog.kind, "payment"), isAnyOf(caseBacklog.id, paymentIds)));
  return (paymentId: string, cases: Cases): string | undefined =>
    waiting.some(({ id }) => id === paymentId)
      ? undefined
      : (difference("refunds", refundsOf.get(paymentId), cases.refunds) ??
        difference("disputes", disputesOf.get(paymentId), cases.disputes));
}
