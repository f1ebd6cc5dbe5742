import type { PaymentRule } from "@/db/formats/mapping/schema";
import type { PaymentStatus } from "@/db/schema/payments";
import type { DetailFact } from "../contract/facts";
import { detailFacts, textValues } from "../toolkit/details";
import { textAt, valueAt } from "./paths";

export function detailsOf(rule: PaymentRule, status: PaymentStatus, payload: unknown, at: number): DetailFact[] {
  const text = (path: string | undefined) => textAt(path, payload);
  const [brand, last4] = [text(rule.brand), text(rule.last4)];
  const type = text(rule.method) ?? (last4 && "card");
  const [code, message] = [text(rule.failureCode), text(rule.failureMessage)];
  const hasFailed = status !== "paid" && status !== "authorized" && (code ?? message) !== undefined;
  return detailFacts({
    reference: text(rule.reference),
    wallet: text(rule.wallet),
    email: text(rule.email),
    customerName: text(rule.customerName),
    customerId: text(rule.customerId),
    metadata: rule.metadata === undefined ? undefined : textValues(valueAt(rule.metadata, payload)),
    method: type ? { type, brand, last4 } : undefined,
    failure: hasFailed ? { code, message } : undefined,
    at,
  });
}
