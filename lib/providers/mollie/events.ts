// The next-generation webhook: a signed event, with its entity or with only the entity's id.
import { HOUR_MS } from "@/lib/kernel/durations";
import type { FollowUp } from "../contract/calls";
import { InvalidData, type Arrival, type StoredNotification, type Translation } from "../contract/provider";
import { joinReplies } from "../toolkit/call";
import { Fields } from "../toolkit/fields";
import { hmac, MISMATCH, missingHeader, sameSignature } from "../toolkit/signatures";
import { NOT_FOUND } from "./classic";
import { callingClient, itemsOf, type Client } from "./client";
import { captureFact, chargebackFact, modeOf, payoutMovement, readPart, readPayment, refundFact } from "./read";
import type { MollieSettings } from "./settings";
import { fetchWholePayment, readWholePayment } from "./whole-payment";

export const SIGNATURE_HEADER = "x-mollie-signature";

const OUTCOMES = {
  payment: ["paid", "authorized", "pending", "failed", "canceled", "expired"],
  capture: ["succeeded", "failed"],
  refund: ["queued", "pending", "processing", "refunded", "failed", "canceled"],
  chargeback: ["received", "reversed"],
  payout: ["initiated", "processing-at-bank", "completed", "canceled", "failed"],
};
export const EVENTS = Object.entries(OUTCOMES).flatMap(([entity, ends]) => ends.map((end) => `${entity}.${end}`));

const PART_READERS = { capture: captureFact, refund: refundFact, chargeback: chargebackFact };

const entityOf = (type: string) =>
  (Object.keys(OUTCOMES) as (keyof typeof OUTCOMES)[]).find((entity) => type.startsWith(`${entity}.`));

export const signatureOf = (body: Buffer, secret: string): string => hmac("sha256", secret, [body], "hex");

/** While a secret is rotated the header comes twice, which Node joins with a comma. */
export function verifyEvent({ headers, body }: Arrival, secret: string): string | undefined {
  const header = headers[SIGNATURE_HEADER];
  if (!header) return missingHeader("X-Mollie-Signature");
  if (secret === "") return "This is a signed webhook, and the source has no signing secret.";
  const expected = signatureOf(body, secret);
  const given = header.split(",").map((one) => one.trim().replace(/^sha256=/, ""));
  return given.some((one) => sameSignature(one, expected)) ? undefined : MISMATCH;
}

const readPayout = (payout: Fields, at: number) => ({ mode: modeOf(payout), movements: [payoutMovement(payout, at)] });

export function translateEvent(
  { type, body, sentAt, answer }: StoredNotification,
  settings: MollieSettings,
): Translation {
  const event = Fields.ofBody(body);
  const entity = entityOf(type);
  if (type.startsWith("dispute."))
    throw new InvalidData(
      "Mollie announces a dispute, in fields that it does not document. Open it in Mollie's dashboard, where it may have a deadline. A chargeback is booked from its own event.",
      "Mollie announces a dispute.",
    );
  if (type === "unknown") throw event.invalid("type", "text that is not empty");
  if (!entity) return { ignored: "This type of event moves no money." };
  if (entity === "payout" && settings.leavesPayouts) return { ignored: "This source leaves payouts to another." };

  if (answer) {
    const [fetched, at] = [Fields.ofBody(answer.body), answer.at.getTime()];
    if (fetched.has("foreign")) return { ignored: NOT_FOUND.foreign };
    return entity === "payout" ? readPayout(fetched.object("payout"), at) : readWholePayment(fetched, at, settings);
  }
  const object = event.optionalObject("_embedded")?.optionalObject("entity");
  if (!object) {
    const why = `The event holds only the id ${event.text("entityId")}, and Mollie has not yet given its record.`;
    return { ask: { why, overdueMs: HOUR_MS } };
  }
  const at = sentAt.getTime();
  if (entity === "payment") return readPayment(object, at, settings);
  return entity === "payout" ? readPayout(object, at) : readPart(object, PART_READERS[entity], at);
}

/** A part is fetched through its payment. The event's link names that, or else a list that begins at the part does. */
async function paymentOf(client: Client, event: Fields, entity: string): Promise<string | undefined> {
  const id = event.text("entityId");
  if (entity === "payment") return id;
  const link = event.optionalObject("_links")?.optionalObject("entity")?.optionalText("href");
  const linked = /\/payments\/(tr_\w+)/.exec(link ?? "")?.[1];
  if (linked || entity === "capture") return linked;
  const page = await client.get(`/${entity}s`, { from: id, limit: "1" });
  return (
    page &&
    itemsOf(page.fields)
      .find((part) => part.values.id === id)
      ?.text("paymentId")
  );
}

export const fetchEntity: FollowUp = async (access, { type, body }) => {
  const [client, event, entity = "payment"] = [callingClient(access), Fields.ofBody(body), entityOf(type)];
  const id = event.text("entityId");
  const unknown = `Mollie knows no ${entity} ${id} under this source's API key.`;
  if (entity === "payout") {
    const payout = await client.get(`/payouts/${encodeURIComponent(id)}`);
    return payout ? { body: joinReplies({ payout: payout.body }), note: `Fetched ${id}.` } : { unknown };
  }
  const paymentId = await paymentOf(client, event, entity);
  const whole = paymentId ? await fetchWholePayment(client, paymentId) : "unknown";
  if (whole === "unknown") return { unknown };
  if (whole === "foreign") return { body: Buffer.from('{"foreign":true}'), note: NOT_FOUND.foreign };
  return { body: whole, note: `Fetched ${paymentId}.` };
};
