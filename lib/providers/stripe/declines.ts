import type { Decline } from "../contract/processor";

const codes = (list: string) => new Set(list.split(/\s+/));

/** The same card, bank account or mandate will be declined for these again, until its holder or its bank acts. */
const PERMANENT_CODES =
  codes(`authentication_required expired_card fraudulent incorrect_number invalid_account lost_card
  merchant_blacklist pickup_card restricted_card revocation_of_all_authorizations revocation_of_authorization stolen_card
  stop_payment_order transaction_not_allowed account_closed bank_account_restricted bank_account_unusable
  billing_invalid_mandate debit_not_authorized expired_payment_method india_recurring_payment_mandate_canceled
  invalid_billing_agreement no_account payment_intent_mandate_invalid payment_method_bank_account_blocked`);

/** Every charge of the account fails for these, whoever pays. */
const ACCOUNT_CODES = codes(`account_invalid api_key_expired capability_not_active platform_account_required
  platform_api_key_expired secret_key_required testmode_charges_only tls_version_unsupported`);

export interface Fault {
  code?: string;
  decline_code?: string;
  advice_code?: string;
  message?: string;
}

export function declineOf({ code = "", decline_code, advice_code, message }: Fault): Decline {
  const named = decline_code || code || "declined";
  const permanent = PERMANENT_CODES.has(named) || PERMANENT_CODES.has(code) || advice_code === "do_not_try_again";
  return {
    code: named,
    reason: message || "Stripe declined the charge.",
    permanent,
    ofAccount: ACCOUNT_CODES.has(code),
  };
}
