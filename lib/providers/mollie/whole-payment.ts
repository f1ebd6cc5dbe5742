// A payment with all its captures, refunds and chargebacks: what is fetched after a call, and what a pull compares.
import { joinReplies } from "../toolkit/call";
import type { Fields } from "../toolkit/fields";
import { pagesOf, itemsOf, type Client } from "./client";
import { captureFact, chargebackFact, readPayment, refundFact } from "./read";
import type { MollieSettings } from "./settings";

const PARTS = {
  captures: { total: "amountCaptured", read: captureFact },
  refunds: { total: "amountRefunded", read: refundFact },
  chargebacks: { total: "amountChargedBack", read: chargebackFact },
};
type PartName = keyof typeof PARTS;
const PART_NAMES = Object.keys(PARTS) as PartName[];

/** Once a payment is paid, its own total says what was captured. */
function hasParts(payment: Fields, name: PartName): boolean {
  if (name === "captures" && payment.values.status === "paid") return false;
  const embedded = payment.optionalObject("_embedded")?.values[name];
  return (
    (Array.isArray(embedded) && embedded.length > 0) ||
    payment.optionalObject("_links")?.has(name) === true ||
    /[1-9]/.test(payment.optionalObject(PARTS[name].total)?.optionalText("value") ?? "")
  );
}

export const hasAnyParts = (payment: Fields): boolean => PART_NAMES.some((name) => hasParts(payment, name));

/**
 * Mollie's replies, as `{ payment, refunds: [page, ...], ... }`. Embedded lists are not known to be complete, so they
 * only tell which lists to ask for. An access token reads every profile, and another's payment is not this source's.
 */
export async function fetchWholePayment(client: Client, id: string): Promise<Buffer | "unknown" | "foreign"> {
  const path = `/payments/${encodeURIComponent(id)}`;
  const payment = await client.get(path, { embed: PART_NAMES.join() });
  if (!payment) return "unknown";
  const [own, profile] = [client.access.pointId, payment.fields.optionalText("profileId")];
  if (own && profile && own !== profile) return "foreign";
  const replies: Record<string, Buffer | Buffer[]> = { payment: payment.body };
  for (const name of PART_NAMES.filter((each) => hasParts(payment.fields, each))) {
    const pages = [];
    for await (const page of pagesOf(client, `${path}/${name}`)) pages.push(page.body);
    replies[name] = pages;
  }
  return joinReplies(replies);
}

export const partsIn = (whole: Fields, name: PartName): Fields[] => whole.objects(name).flatMap(itemsOf);

export const readWholePayment = (whole: Fields, at: number, settings: MollieSettings) =>
  readPayment(whole.object("payment"), at, settings, () =>
    PART_NAMES.flatMap((name) => partsIn(whole, name).map((part) => PARTS[name].read(part, at))),
  );
