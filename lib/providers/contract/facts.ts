// What a provider reads out of a notification. Facts are stored, so db/formats defines them.
import type { Reading } from "@/db/formats/facts";

export type * from "@/db/formats/facts";

export function withoutEmail({ payment, ...rest }: Reading): Reading {
  const facts = payment?.facts.map((fact) => (fact.kind === "detail" ? { ...fact, email: undefined } : fact)) ?? [];
  return { ...rest, payment: payment && { ...payment, facts } };
}
