// The order and the customer that a gap is about.
import { eq } from "drizzle-orm";
import { z } from "zod";
import type { Particulars } from "@/db/formats/facts";
import type { Official } from "@/db/formats/official";
import { payments } from "@/db/schema/payments";
import type { Role } from "@/db/schema/people";
import { gaps } from "@/db/schema/reconciliation";
import { may } from "@/lib/kernel/access";
import type { Context } from "@/lib/kernel/context";
import { found } from "@/lib/kernel/refusal";

export const gapOrderView = z.object({
  reference: z.string().nullable().describe("The order's: from the payment here, else from the official record."),
  customer: z
    .object({ name: z.string().nullable(), email: z.string().nullable() })
    .describe("Likewise. Null for a role that may not see customers."),
});
type GapOrder = z.infer<typeof gapOrderView>;

export interface Details extends Particulars {
  reference?: string | null;
  email?: string | null;
}

export const detailsIn = ({ records, entries }: Official): Details[] => [
  ...records.flatMap(({ reading }) => reading.payment?.facts.filter((fact) => fact.kind === "detail") ?? []),
  ...entries.map(({ reference, payer }) => ({ reference, ...payer })),
];

export function orderIn(details: Details[], role: Role): GapOrder {
  const first = (field: "reference" | "customerName" | "email") =>
    details.map((one) => one[field]).find(Boolean) ?? null;
  const personal = (field: "customerName" | "email") => (may(role, "read_customers") ? first(field) : null);
  return { reference: first("reference"), customer: { name: personal("customerName"), email: personal("email") } };
}

export async function readGapOrder(ctx: Context, id: string, role: Role): Promise<GapOrder> {
  const [row] = await ctx.db
    .select({
      official: gaps.official,
      reference: payments.reference,
      email: payments.email,
      particulars: payments.particulars,
    })
    .from(gaps)
    .leftJoin(payments, eq(payments.id, gaps.paymentId))
    .where(eq(gaps.id, id));
  const { official, reference, email, particulars } = found(row, "gap");
  return orderIn([{ ...particulars, reference, email }, ...detailsIn(official)], role);
}
