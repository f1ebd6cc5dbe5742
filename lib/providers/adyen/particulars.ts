// None of this is signed, so it is only shown and searched. What `additionalData` holds is a setting of the webhook.
import type { DetailFact, PaymentMethod } from "../contract/facts";
import type { LinkedRecord } from "../contract/provider";
import { detailFacts, textValues } from "../toolkit/details";
import { Fields } from "../toolkit/fields";
import type { Item } from "./items";

const METADATA_PREFIX = "metadata.";
const CARD_BRANDS = /^(visa|mc|amex|maestro|discover|diners|jcb|cup|cartebancaire|bcmc)(?:_|$)/;

function methodOf(name: string | undefined, last4: string | undefined): PaymentMethod | undefined {
  if (!name) return undefined;
  const brand = CARD_BRANDS.exec(name)?.[1];
  return brand ? { type: "card", brand: brand === "mc" ? "mastercard" : brand, last4 } : { type: name, last4 };
}

/** A shopper's name is plain text, or may come as "[first name=Ada, infix=null, last name=King, gender=null]". */
function nameOf(shopperName: string | undefined): string | undefined {
  if (!shopperName?.startsWith("[")) return shopperName;
  const parts = [...shopperName.matchAll(/(?:first name|infix|last name)=([^,\]]+)/g)].map(([, part]) => part);
  return parts.filter((part) => part !== "null").join(" ") || undefined;
}

/** Only an authorisation describes the shopper and the try. */
export function authorisationDetails({ signed, whole }: Item, at: number): DetailFact[] {
  if (signed.eventCode !== "AUTHORISATION") return [];
  const item = new Fields(whole);
  const more = item.optionalObject("additionalData") ?? new Fields({});
  const metadata = Object.entries(more.values).flatMap(([key, value]) =>
    key.startsWith(METADATA_PREFIX) ? [[key.slice(METADATA_PREFIX.length), value] as const] : [],
  );
  const failure = { message: item.optionalText("reason") ?? "Refused", tryId: signed.pspReference };
  return detailFacts({
    email: more.optionalText("shopperEmail"),
    customerName: nameOf(more.optionalText("shopperName")) ?? more.optionalText("cardHolderName"),
    customerId: more.optionalText("shopperReference") ?? more.optionalText("recurring.shopperReference"),
    metadata: textValues(Object.fromEntries(metadata)),
    method: methodOf(item.optionalText("paymentMethod"), more.optionalText("cardSummary")),
    failure: signed.success === "false" ? failure : undefined,
    at,
  });
}

/** The Customer Area shows refunds and disputes on their payment's page. */
export function adyenDashboardUrl({ kind, externalId, paymentExternalId, mode }: LinkedRecord): string | undefined {
  const pspReference = kind === "payment" ? externalId : paymentExternalId;
  if (!pspReference) return undefined;
  const query = new URLSearchParams({ pspReference, txType: "Payment" });
  return `https://ca-${mode}.adyen.com/ca/ca/accounts/showTx.shtml?${query}`;
}
