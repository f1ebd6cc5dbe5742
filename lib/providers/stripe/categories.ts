// What each of Stripe's balance transactions means here. The tests hold both tables against the SDK's own lists.
import type { Subject } from "../contract/row-types";

const BY_SUBJECT: Record<Subject, string> = {
  capture: "charge charge_failure partial_capture_reversal",
  refund: "refund refund_failure",
  dispute: "dispute dispute_reversal",
  payout: "payout payout_reversal",
  fee: "fee tax network_cost",
  conversion: "currency_conversion",
  funding: "topup topup_reversal inbound_transfer inbound_transfer_reversal",
  reserve: `risk_reserved_funds connect_reserved_funds payment_network_reserve_hold payment_network_reserve_release
    payout_minimum_balance_hold payout_minimum_balance_release tax_fund`,
  financing: `financing_payout financing_payout_reversal financing_paydown financing_paydown_reversal advance
    advance_funding anticipation_repayment`,
  platform_transfer: "transfer transfer_reversal connect_collection_transfer",
  platform_earning: "platform_earning platform_earning_refund revenue_share",
  // Spending from the balance, and what Stripe itself does not classify. The memo says which.
  adjustment: `other_adjustment unreconciled_customer_funds contribution climate_order_purchase climate_order_refund
    stripe_balance_payment_debit stripe_balance_payment_debit_reversal fee_credit_funding reward tax_withholding
    issuing_authorization_hold issuing_authorization_release issuing_disbursement issuing_dispute issuing_transaction
    issuing_dispute_fraud_liability_debit issuing_dispute_provisional_credit issuing_dispute_provisional_credit_reversal`,
};

/** By reporting category. */
export const CATEGORIES = new Map(
  Object.entries(BY_SUBJECT).flatMap(([subject, categories]) =>
    categories.split(/\s+/).map((category) => [category, subject as Subject]),
  ),
);

/** The category of each type that is not named as its category is. The balance history states only types. */
const CATEGORY_OF_TYPE = new Map(
  Object.entries({
    adjustment: "other_adjustment",
    application_fee: "platform_earning",
    application_fee_refund: "platform_earning_refund",
    obligation_outbound: "other_adjustment",
    obligation_reversal_inbound: "other_adjustment",
    payment: "charge",
    payment_failure_refund: "charge_failure",
    payment_refund: "refund",
    payment_reversal: "charge_failure",
    payment_unreconciled: "unreconciled_customer_funds",
    payout_cancel: "payout_reversal",
    payout_failure: "payout_reversal",
    reserve_hold: "risk_reserved_funds",
    reserve_release: "risk_reserved_funds",
    reserve_transaction: "connect_reserved_funds",
    reserved_funds: "risk_reserved_funds",
    stripe_fee: "fee",
    stripe_fx_fee: "fee",
    tax_fee: "tax",
    transfer_cancel: "transfer_reversal",
    transfer_failure: "transfer_reversal",
    transfer_refund: "transfer_reversal",
    validation: "charge",
  }),
);

export const categoryOfType = (type: string): string => CATEGORY_OF_TYPE.get(type) ?? type;

/** Stripe's other balances, such as those of Issuing and of reserves, are not part of the one that is booked. */
export const isPaymentsBalance = (balanceType: string | undefined): boolean =>
  !balanceType || balanceType === "payments";
