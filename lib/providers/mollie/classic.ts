// The classic webhook: an unsigned `id=tr_…` that only means "fetch this payment again".
import { shortHash } from "@/lib/kernel/text";
import type { Proof } from "../contract/calls";
import type { Arrival, Identity } from "../contract/provider";
import { canonical, isObject, parseJson, textOf } from "../toolkit/json";
import { callingClient, itemsOf, pagesOf } from "./client";
import type { MollieSettings } from "./settings";
import { fetchWholePayment } from "./whole-payment";

export const CLASSIC_TYPE = "classic";
const PAYMENT_CALL = /^id=(tr_[A-Za-z0-9]{1,64})$/;
const MAX_CALL_BYTES = 100;

export const isClassic = (body: Buffer): boolean => body.subarray(0, 3).toString("latin1") === "id=";

const idIn = (body: Buffer): string | undefined =>
  body.length > MAX_CALL_BYTES ? undefined : PAYMENT_CALL.exec(body.toString("latin1"))?.[1];

export const classicCall = (id: string) => ({
  headers: { "content-type": "application/x-www-form-urlencoded" },
  body: Buffer.from(`id=${id}`),
});

function fetchedPayment({ answer }: Arrival) {
  const whole = answer && parseJson(answer.body);
  return isObject(whole) && isObject(whole.payment) ? { whole, payment: whole.payment } : undefined;
}

export function verifyClassic(arrival: Arrival, { signedOnly }: MollieSettings): string | undefined {
  if (signedOnly) return "This is Mollie's classic call, and the source accepts only signed webhooks.";
  const id = idIn(arrival.body);
  if (!id) return "The call does not name one payment as id=tr_…. Calls about orders and payment links are not read.";
  if (arrival.answer && fetchedPayment(arrival)?.payment.id !== id) return "Mollie answered with another payment.";
  return undefined;
}

/** Links may carry tokens that change with each fetch. */
const withoutLinks = (name: string, value: unknown) => (name === "_links" ? undefined : value);

/** Every call has the same bytes, so a notification is one state of the payment. */
export function identifyClassic(arrival: Arrival): Identity {
  const id = idIn(arrival.body);
  const fetched = fetchedPayment(arrival);
  if (!id || !fetched) return { externalId: id, type: CLASSIC_TYPE, sentAt: undefined, content: arrival.body };
  const content = canonical(JSON.parse(JSON.stringify(fetched.whole, withoutLinks)));
  const type = `${CLASSIC_TYPE}.${textOf(fetched.payment.status)?.slice(0, 20) ?? "unknown"}`;
  return { externalId: `${id}:${shortHash(content).slice(0, 12)}`, type, sentAt: undefined, content };
}

export const NOT_FOUND = {
  unknown: "Mollie knows no such payment under this source's API key.",
  foreign: "The payment belongs to another of the organization's profiles.",
};

export const classicProof: Proof<MollieSettings> = {
  subjectOf: ({ body }) => idIn(body),

  async fetch(access, id) {
    const whole = await fetchWholePayment(callingClient(access), id);
    return typeof whole === "string" ? { unknown: NOT_FOUND[whole] } : { body: whole, note: `Fetched ${id}.` };
  },

  async listRecent(access) {
    for await (const { fields } of pagesOf(callingClient(access), "/payments"))
      return itemsOf(fields).map((payment) => payment.text("id"));
    return [];
  },
};
