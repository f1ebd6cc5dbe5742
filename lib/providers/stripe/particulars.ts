// Who paid, how, and why a try failed. Nothing here refuses an object, since no money depends on it.
import type { Particulars, PaymentMethod } from "../contract/facts";
import type { Fields } from "../toolkit/fields";

export const optionalId = (object: Fields, name: string): string | undefined =>
  object.optionalText(name) ?? object.optionalObject(name)?.optionalText("id");

/** A charge's `payment_method_details` and a PaymentMethod both keep the rest under the name of their type. */
function methodOf(holder: Fields | undefined): PaymentMethod | undefined {
  const type = holder?.optionalText("type");
  if (!type) return undefined;
  const own = holder?.optionalObject(type);
  const brand = own?.optionalText("brand") ?? own?.optionalText("bank_name") ?? own?.optionalText("bank");
  return { type, brand, last4: own?.optionalText("last4") ?? own?.optionalText("iban_last4") };
}

const billedName = (holder: Fields | undefined) => holder?.optionalObject("billing_details")?.optionalText("name");

export function chargeParticulars(charge: Fields): Particulars {
  const outcome = charge.optionalObject("outcome");
  const failure = {
    code: outcome?.optionalText("reason") ?? charge.optionalText("failure_code") ?? "failed",
    message: charge.optionalText("failure_message") ?? outcome?.optionalText("seller_message"),
    tryId: charge.optionalText("id"),
  };
  return {
    customerName: billedName(charge),
    method: methodOf(charge.optionalObject("payment_method_details")),
    failure: charge.values.status === "failed" ? failure : undefined,
  };
}

/** `charge` is its latest, where the PaymentIntent holds that and not only its id. */
export function intentParticulars(intent: Fields, charge: Fields | undefined): Particulars {
  const error = intent.optionalObject("last_payment_error");
  if (!error) return charge ? chargeParticulars(charge) : {};
  const tried = error.optionalObject("payment_method");
  return {
    customerName: billedName(tried),
    method: methodOf(tried),
    failure: {
      code: error.optionalText("decline_code") ?? error.optionalText("code") ?? error.optionalText("type"),
      message: error.optionalText("message"),
      tryId: error.optionalText("charge") ?? tried?.optionalText("id"),
    },
  };
}
