import type { DetailFact, PaymentMethod } from "../contract/facts";
import type { Translation } from "../contract/provider";
import { detailFacts } from "../toolkit/details";
import type { Fields } from "../toolkit/fields";

const METHOD_TYPES = new Map([
  ["PBL", "bank_transfer"],
  ["MW", "mobile_wallet"],
]);

const BLIK_FAILURES = new Map([
  ["BLIK_CODE_NOT_FOUND", "The BLIK code was wrong."],
  ["BLIK_CODE_EXPIRED", "The BLIK code had expired."],
  ["BLIK_SYSTEM_DECLINED", "BLIK or the bank declined it."],
  ["BLIK_CUSTOMER_DECLINED", "The customer declined it in their bank's app."],
  ["BLIK_INSUFFICIENT_FUNDS", "The account has insufficient funds."],
  ["BLIK_TIMEOUT", "It was not confirmed in time."],
  ["BLIK_CUSTOMER_LIMIT", "It is over the customer's limit."],
  ["BLIK_ALIAS_NONUNIQUE", "The saved BLIK alias belongs to more than one bank's app."],
  ["BLIK_ERROR", "BLIK reported an error."],
]);

function methodOf(transaction: Fields): PaymentMethod | undefined {
  const word = transaction.optionalText("paymentMethod");
  return word ? { type: METHOD_TYPES.get(word) ?? word, brand: transaction.optionalText("paymentChannel") } : undefined;
}

/** A notification names no customer. The API's list has them beside the transaction's fields, and its details apart. */
export function transactionDetails(transaction: Fields, at: number): DetailFact[] {
  const customer = transaction.optionalObject("customer");
  return detailFacts({
    reference: transaction.optionalText("externalReferenceId"),
    email: transaction.optionalText("customerEmail") ?? customer?.optionalText("email"),
    customerName: transaction.optionalText("customerName") ?? customer?.optionalText("name"),
    method: methodOf(transaction),
    at,
  });
}

/** It moves no money and decides no status, but only this event says why a BLIK code failed. */
export function readBlikStatus(event: Fields, at: number): Translation {
  const [id, code = ""] = [event.optionalText("transactionId"), event.optionalText("externalStatus")];
  const message = BLIK_FAILURES.get(code);
  if (!id || !message) return { ignored: "This type of event moves no money." };
  const failure = { code, message, tryId: event.optionalText("actionId") };
  return { payment: { id, facts: detailFacts({ method: { type: "blik" }, failure, at }) } };
}
