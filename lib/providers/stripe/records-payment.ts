// One payment's whole record: its PaymentIntent, its charge with the fee, and its refunds and disputes.
import type Stripe from "stripe";
import { SECOND_MS } from "@/lib/kernel/durations";
import type { Fact, PaymentNews } from "../contract/facts";
import { ApiFailure, type OfficialRecord } from "../contract/records";
import { readOrFail } from "../toolkit/records-calls";
import { readStripeObject } from "./read";
import { expanded, idOf, type StripeReader } from "./records-api";
import { stripeSettings } from "./settings";

export const WITH_FEE = "balance_transaction";
export const WITH_CHARGE = `latest_charge.${WITH_FEE}`;
const WITH_FAILURE = "failure_balance_transaction";

type Head = Stripe.PaymentIntent | Stripe.Charge;

async function chargeOf({ sdk, all }: StripeReader, head: Head): Promise<Stripe.Charge | undefined> {
  if (head.object === "charge") return head;
  if (typeof head.latest_charge !== "string") return head.latest_charge ?? undefined;
  const charges = await all((paging) =>
    sdk.charges.list({ ...paging, payment_intent: head.id, expand: [`data.${WITH_FEE}`] }),
  );
  return charges.find(({ id }) => id === head.latest_charge);
}

async function withFee({ sdk, all, find }: StripeReader, charge: Stripe.Charge): Promise<Stripe.Charge> {
  if (typeof charge.failure_balance_transaction === "string")
    return (await find(() => sdk.charges.retrieve(charge.id, { expand: [WITH_FEE, WITH_FAILURE] }))) ?? charge;
  if (typeof charge.balance_transaction !== "string") return charge;
  const transactions = await all((paging) => sdk.balanceTransactions.list({ ...paging, source: charge.id }));
  return { ...charge, balance_transaction: transactions.find(({ id }) => id === charge.balance_transaction) ?? null };
}

/** What a pull's lists have shown, by payment. */
export interface Listed {
  /** Those that have refunds or disputes; a refund that failed leaves no mark on its charge. */
  changed: Set<string>;
  warnings: Map<string | undefined, Stripe.Radar.EarlyFraudWarning[]>;
}

export async function paymentRecord(reader: StripeReader, head: Head, listed?: Listed): Promise<OfficialRecord> {
  const { sdk, all, access } = reader;
  if (head.livemode !== (access.mode === "live"))
    throw new ApiFailure(
      `The API key is for Stripe's ${head.livemode ? "live" : "test"} mode, but this is a ${access.mode} source.`,
    );
  // Taken before the calls below, so that the charge's running total is not dated after a refund that it leaves out.
  const at = access.now().getTime();
  const bare = await chargeOf(reader, head);
  const charge = bare && (await withFee(reader, bare));
  const of = head.object === "charge" ? { charge: head.id } : { payment_intent: head.id };
  const isChanged = listed?.changed.has(head.id) ?? true;
  const expand = [`data.${WITH_FEE}`, `data.${WITH_FAILURE}`];
  const refunds =
    isChanged || charge?.amount_refunded ? await all((paging) => sdk.refunds.list({ ...paging, ...of, expand })) : [];
  const disputes = isChanged || charge?.disputed ? await all((paging) => sdk.disputes.list({ ...paging, ...of })) : [];

  // The client secret lets its holder act on the payment, and has no place in a stored record.
  const intent =
    head.object === "charge" ? undefined : { ...head, client_secret: null, latest_charge: idOf(head.latest_charge) };
  // A capture that was made before basil left its release among the refunds, in whichever version it is read now.
  const listsRelease = refunds.some(
    (refund) => expanded(refund.balance_transaction)?.reporting_category === "partial_capture_reversal",
  );
  const apiVersion = listsRelease ? null : String(sdk.getApiField("version"));
  const snapshot = { at, apiVersion, settings: stripeSettings.parse(access.settings) };
  const isOwn = (part: Stripe.Refund | Stripe.Dispute) =>
    [idOf(part.payment_intent), idOf(part.charge)].includes(head.id);
  const warnings = listed?.warnings.get(head.id);
  const news = [intent, charge, ...[...refunds, ...disputes].filter(isOwn), ...(warnings ?? [])].flatMap((object) =>
    object ? (readOrFail(`Stripe's ${object.id}`, () => readStripeObject(object, snapshot)).payment ?? []) : [],
  );
  // A charge is dated by its authorisation, and its balance transaction by its capture.
  const capturedAt = expanded(charge?.balance_transaction)?.created;
  const dated = (fact: Fact): Fact =>
    capturedAt && fact.kind === "status" && fact.status === "paid" ? { ...fact, at: capturedAt * SECOND_MS } : fact;
  const payment: PaymentNews = {
    id: head.id,
    provisional: !intent,
    aliases: [...new Set(news.flatMap(({ aliases = [] }) => aliases))],
    facts: news.flatMap(({ facts }) => facts.map(dated)),
  };
  if (reader.connectedAccount) payment.facts.push({ kind: "detail", account: reader.connectedAccount, at });
  return {
    recordId: head.id,
    type: "record.payment",
    record: { payment_intent: intent, charge, refunds, disputes, early_fraud_warnings: warnings },
    reading: { payment },
  };
}

/** Finds a payment's record by a PaymentIntent's id or a charge's. */
export async function findPaymentRecord(
  reader: StripeReader,
  id: string,
  listed?: Listed,
): Promise<OfficialRecord | undefined> {
  const { sdk, find } = reader;
  if (id.startsWith("pi_")) {
    const intent = await find(() => sdk.paymentIntents.retrieve(id, { expand: [WITH_CHARGE] }));
    return intent && paymentRecord(reader, intent, listed);
  }
  const charge = await find(() => sdk.charges.retrieve(id, { expand: [WITH_FEE] }));
  const intentId = idOf(charge?.payment_intent);
  if (intentId && intentId !== id) return findPaymentRecord(reader, intentId, listed);
  return charge && paymentRecord(reader, charge, listed);
}

/** The payment that an object belongs to, if any. */
export function paymentIdOf(object: Stripe.BalanceTransaction["source"]): string | undefined {
  const source = expanded(object);
  if (source?.object === "charge") return idOf(source.payment_intent) ?? source.id;
  if (source?.object === "refund" || source?.object === "dispute")
    return idOf(source.payment_intent) ?? idOf(source.charge);
  return undefined;
}
