import { z } from "zod";
import { MODES } from "@/db/columns";
import { partsFormat } from "@/db/formats/parts";
import { toMicros } from "@/db/micros";
import { PAYMENT_STATUSES, type Payment } from "@/db/schema/payments";
import type { Role } from "@/db/schema/people";
import type { Source } from "@/db/schema/sources";
import { may } from "@/lib/kernel/access";
import { formatAmount } from "@/lib/kernel/money/amount";
import { MAX_PARTS_SHOWN, standingOf, STANDINGS } from "./in-brief";

const customerView = z.object({
  externalId: z.string().nullable().describe("The provider's id for the customer."),
  email: z.string().nullable(),
  name: z.string().nullable(),
});

/** A payment as the API and outgoing messages show it. */
export const paymentView = z.object({
  id: z.string(),
  source: z.string(),
  mode: z.enum(MODES),
  externalId: z.string().describe("The provider's id for it."),
  reference: z.string().nullable(),
  status: z.enum(PAYMENT_STATUSES).describe("Refunds and disputes change the amounts, not the status."),
  currency: z.string(),
  amount: z.string(),
  received: z.string(),
  refunded: z.string(),
  disputed: z.string(),
  fees: z.array(z.object({ currency: z.string(), amount: z.string() })),
  mergedInto: z.string().nullable().describe("The payment that this record turned out to be a part of."),
  revision: z.int().describe("Rises with every change, except one to the customer's details or the method alone."),
  createdAt: z.date(),
  paidAt: z.date().nullable(),
  standing: z.enum(STANDINGS).describe("The status, or what refunds and disputes have made of a paid payment."),
  customer: customerView.describe("All null for a viewer, and after an erasure."),
  metadata: z.record(z.string(), z.string()).describe("The provider's. Empty for a viewer, and after an erasure."),
  method: z
    .object({ type: z.string(), brand: z.string().nullable(), last4: z.string().nullable() })
    .nullable()
    .describe("How it was paid, or else last tried. A viewer gets no `last4`."),
  failure: z
    .object({ code: z.string().nullable(), message: z.string().nullable() })
    .nullable()
    .describe("Why the last try failed. Null once one has succeeded."),
  refunds: partsFormat.shape.refunds.describe(`The latest ${MAX_PARTS_SHOWN}, oldest first.`),
  disputes: partsFormat.shape.disputes.describe(`The latest ${MAX_PARTS_SHOWN}, oldest first.`),
});

type PaymentView = z.infer<typeof paymentView>;

function showParticulars({ email, particulars }: Payment, role: Role) {
  const { customerId, customerName, metadata, method, failure } = particulars ?? {};
  const seesCustomers = may(role, "read_customers");
  const personal = <Value>(value: Value | null | undefined) => (seesCustomers ? (value ?? null) : null);
  return {
    customer: { externalId: personal(customerId), email: personal(email), name: personal(customerName) },
    metadata: personal(metadata) ?? {},
    method: method ? { type: method.type, brand: method.brand ?? null, last4: personal(method.last4) } : null,
    failure: failure ? { code: failure.code ?? null, message: failure.message ?? null } : null,
  };
}

/** As someone with this role may see it. A message is written for the role `app`. */
export function showPayment(payment: Payment, source: Pick<Source, "slug" | "mode">, role: Role): PaymentView {
  const { id, externalId, reference, mergedInto, revision, createdAt, paidAt } = payment;
  const currency = payment.currency ?? "";
  return {
    id,
    source: source.slug,
    mode: source.mode,
    externalId,
    reference,
    status: payment.status ?? "pending",
    standing: standingOf(payment),
    currency,
    amount: formatAmount(payment.amount, currency),
    received: formatAmount(payment.received, currency),
    refunded: formatAmount(payment.refunded, currency),
    disputed: formatAmount(payment.disputed, currency),
    fees: Object.entries(payment.fees ?? {}).map(([currency, fee]) => ({
      currency,
      amount: formatAmount(toMicros(fee), currency),
    })),
    ...showParticulars(payment, role),
    refunds: payment.parts?.refunds ?? [],
    disputes: payment.parts?.disputes ?? [],
    mergedInto,
    revision,
    createdAt,
    paidAt,
  };
}
