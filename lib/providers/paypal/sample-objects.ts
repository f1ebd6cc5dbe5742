// One payment as PayPal's events, its API and its search each show it. Amounts are in hundredths.
import { toDecimal } from "@/db/micros";
import { DAY_MS, later } from "@/lib/kernel/durations";
import { minorUnit } from "@/lib/kernel/money/amount";
import type { SimulatedObject } from "../sampling/official";
import { newPaypalId } from "./samples";

const PAYER = { email_address: "buyer@example.com", name: { given_name: "Sample", surname: "Buyer" } };

const moneyIn = (currency: string, hundredths: number) => ({
  currency_code: currency,
  value: toDecimal(BigInt(hundredths) * minorUnit(2), 2),
});

interface Row {
  id?: string;
  code: string;
  /** Negative when money leaves the balance, as a fee that is charged is. */
  gross: number;
  fee?: number;
  currency: string;
  at: Date;
  status?: string;
  referenceId?: string;
  invoiceId?: string;
}

export function paypalRow({
  id = newPaypalId(),
  code,
  gross,
  fee,
  currency,
  at,
  status = "S",
  ...named
}: Row): SimulatedObject {
  const resource = {
    transaction_info: {
      transaction_id: id,
      paypal_reference_id: named.referenceId,
      transaction_event_code: code,
      transaction_initiation_date: `${at.toISOString().slice(0, 19)}+0000`,
      transaction_amount: moneyIn(currency, gross),
      fee_amount: fee ? moneyIn(currency, fee) : undefined,
      transaction_status: status,
      invoice_id: named.invoiceId,
    },
    payer_info: code.startsWith("T00") ? { email_address: PAYER.email_address, payer_name: PAYER.name } : {},
  };
  return { object: "paypal.row", id: `${id}:${gross}`, resource };
}

/** A capture, a refund or a dispute as the fake holds it. The last under an id is how it stands. */
export const paypalRecord = (
  kind: "capture" | "refund" | "dispute",
  id: string,
  resource: object,
): SimulatedObject => ({
  object: `paypal.${kind}`,
  id,
  resource,
});

interface Terms {
  id?: string;
  fee?: number;
  reference?: string;
  at?: Date;
}

export function paypalPayment(
  amount: number,
  currency: string,
  { id = newPaypalId(), fee = 0, reference, at = new Date() }: Terms = {},
) {
  const money = (hundredths: number) => moneyIn(currency, hundredths);
  const orderId = `O${id}`;
  return {
    id,
    order: () => ({
      id: orderId,
      status: "APPROVED",
      intent: "CAPTURE",
      payer: { ...PAYER, payer_id: "QYR5Z8XDVJNXQ" },
    }),

    capture: (status = "COMPLETED", updatedAt = at) => ({
      id,
      status,
      amount: money(amount),
      final_capture: true,
      invoice_id: reference,
      seller_receivable_breakdown: /COMPLETED|REFUNDED/.test(status)
        ? { gross_amount: money(amount), paypal_fee: money(fee), net_amount: money(amount - fee) }
        : undefined,
      supplementary_data: { related_ids: { order_id: orderId } },
      create_time: at,
      update_time: updatedAt,
    }),

    /** Also the resource of a reversal. */
    refund: (refundId: string, size: number, when = at, { status = "COMPLETED", returnedFee = 0 } = {}) => ({
      id: refundId,
      status,
      amount: money(size),
      seller_payable_breakdown: {
        gross_amount: money(size),
        paypal_fee: money(returnedFee),
        net_amount: money(size - returnedFee),
      },
      create_time: when,
      update_time: when,
      links: [{ rel: "up", method: "GET", href: `https://api.paypal.com/v2/payments/captures/${id}` }],
    }),

    /** Without an outcome it waits for the seller, for ten days. */
    dispute: (disputeId: string, opened: Date, { outcome = "", updatedAt = opened, size = amount } = {}) => ({
      dispute_id: disputeId,
      create_time: opened,
      update_time: updatedAt,
      disputed_transactions: [{ seller_transaction_id: id }],
      reason: "MERCHANDISE_OR_SERVICE_NOT_RECEIVED",
      status: outcome ? "RESOLVED" : "WAITING_FOR_SELLER_RESPONSE",
      dispute_amount: money(size),
      dispute_life_cycle_stage: "CHARGEBACK",
      dispute_outcome: outcome ? { outcome_code: outcome } : undefined,
      seller_response_due_date: outcome ? undefined : later(updatedAt, 10 * DAY_MS),
    }),

    row: () => paypalRow({ id, code: "T0006", gross: amount, fee: -fee, currency, at, invoiceId: reference }),
    partRow: (code: string, rowId: string, gross: number, when: Date) =>
      paypalRow({ id: rowId, code, gross, currency, at: when, referenceId: id }),
  };
}
