import type { Payment } from "@/db/schema/payments";
import { groupBy } from "@/lib/kernel/grouping";
import { soughtTerms, termOf } from "@/lib/registers/search-terms/terms";
import type { SourcesById } from "@/lib/registers/sources/find";
import { priced, type Hit } from "./hit";
import type { Query } from "./match";

const MAX_CUSTOMERS = 2;

interface Found {
  payment: Payment;
  closeness: number;
}

/** The customers whom the text names, and who have more than one of the payments that it found. */
export function customersAmong(found: Found[], sources: SourcesById, { text }: Query): Hit[] {
  const sought = soughtTerms(text);
  const isNamed = ({ payment: { email, particulars } }: Found) =>
    [email, particulars?.customerName, particulars?.customerId].some(
      (own) => own && sought.some((term) => termOf(own).includes(term)),
    );
  const keyOf = ({ payment: { email, particulars, sourceId } }: Found) => {
    if (email) return `${sources(sourceId).mode} ${email}`;
    return particulars?.customerId && `${sourceId} ${particulars.customerId}`;
  };
  const groups = [...groupBy(found.filter(isNamed), keyOf)].filter(([key, own]) => key && own.length > 1);
  return groups.slice(0, MAX_CUSTOMERS).flatMap(([, own]) => {
    const name = own.map(({ payment }) => payment.particulars?.customerName).find(Boolean);
    return own.slice(0, 1).map(({ payment, closeness }) => ({
      kind: "customer",
      id: payment.id,
      title: name ?? payment.email ?? payment.particulars?.customerId ?? "",
      detail: "All their payments, refunds, disputes, invoices and wallets.",
      customer: (name && payment.email) ?? undefined,
      status: null,
      ...priced(),
      mode: sources(payment.sourceId).mode,
      at: payment.createdAt,
      page: `/customers/${payment.id}`,
      exact: false,
      closeness,
    }));
  });
}
