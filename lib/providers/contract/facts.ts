// What a provider reads out of a notification. Facts are stored, so db/formats defines them.
import type { Fact, Particulars, Reading } from "@/db/formats/facts";

export type * from "@/db/formats/facts";

/** What stays when a customer is erased: the kind of method, and why a try failed. */
export const impersonal = <Details extends Particulars>(details: Details): Details => ({
  ...details,
  customerName: undefined,
  customerId: undefined,
  metadata: undefined,
  method: details.method && { ...details.method, last4: undefined },
});

const factWithoutPerson = (fact: Fact): Fact =>
  fact.kind === "detail" ? { ...impersonal(fact), email: undefined } : fact;

export function withoutPerson({ payment, ...rest }: Reading): Reading {
  const facts = payment?.facts.map(factWithoutPerson) ?? [];
  return { ...rest, payment: payment && { ...payment, facts } };
}
