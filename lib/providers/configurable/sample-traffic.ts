// Sample traffic for a configurable source, made by reading its mapping backwards.
import type { Mapping, PartRule, PaymentRule } from "@/db/formats/mapping/schema";
import { readsHeader } from "@/db/formats/mapping/syntax";
import { currencyDigits } from "@/lib/kernel/money/currencies";
import { Refusal } from "@/lib/kernel/refusal";
import { placeAt, textAt } from "./paths";
import { FIXED_DIGITS } from "./rules";
import { configuredEvent } from "./samples";
import { bytesOf, randomHex, type SimulatedNotification } from "../sampling/notification";
import { secondsOf } from "../toolkit/times";

const WHOLE_AMOUNTS = ["25", "40", "120"];
const PASTE_INSTEAD = "Paste a sample into the mapping's editor instead.";

/** The provider's word for the best outcome that the rule knows. */
function wordOf({ statuses }: PaymentRule | PartRule): string | undefined {
  const words = Object.entries<string>(statuses);
  const settled = words.find(([, meaning]) => meaning === "paid" || meaning === "moved");
  return (settled ?? words.find(([word]) => word === "paid") ?? words[0])?.[0];
}

const booksAsPaid = ({ status, statuses }: PaymentRule) =>
  status === "=paid" || Object.values(statuses).includes("paid");

function paidEvent(mapping: Mapping, lead: PaymentRule, whole: string, now: Date): SimulatedNotification {
  let payload: unknown;
  const headers: Record<string, string> = {};
  const put = (path: string | undefined, value: string | undefined) => {
    if (path && value && textAt(path, payload, headers) === undefined) payload = placeAt(path, value, payload, headers);
  };
  const { verify, fetch, delivery, rules } = mapping;
  // Where no status means paid, the money comes as a capture.
  const captures = booksAsPaid(lead)
    ? []
    : rules.filter((rule): rule is PartRule => rule.kind === "capture").slice(0, 1);
  const word = wordOf(captures[0] ?? lead);
  const type = lead.types.find((name) => word && name.includes(word)) ?? lead.types[0];
  put(delivery.type, type);
  for (const { path, is } of lead.when) put(path, is[0] ?? "sample");

  const id = `sample_${randomHex(12)}`;
  const alongside = rules.filter(
    (rule) => rule.when.length === 0 && (!rule.types[0] || rule.types.includes(type ?? "")),
  );
  for (const rule of [...captures, lead, ...alongside]) {
    if (rule.kind === "ignore" || rule.kind === "fraud_warning") continue;
    put(rule.paymentId, id);
    put(rule.status, wordOf(rule));
    put(rule.currency, "EUR");
    const currency = textAt(rule.currency, payload)?.toUpperCase() ?? "EUR";
    const digits = { ...FIXED_DIGITS, major: 0, minor: currencyDigits(currency) }[rule.unit];
    put(rule.amount, rule.kind === "payment" || rule.kind === "capture" ? whole + "0".repeat(digits) : "0");
    if (rule.kind === "payment") put(rule.reference, `SAMPLE-${randomHex(6)}`);
    else for (const path of [rule.id, rule.revision]) put(path, "1");
  }

  const times = { iso: now.toISOString(), seconds: secondsOf(now), milliseconds: now.getTime() };
  put(delivery.time, String(times[delivery.timeFormat]));
  put(delivery.type, "sample");
  for (const path of delivery.id) put(path, randomHex(16));
  put(delivery.testWhen?.path, delivery.testWhen?.is[0] ?? "test");
  if ("signed" in verify) {
    const isInBody = (path: string | undefined) => path !== undefined && !readsHeader(path);
    if (isInBody(verify.timestamp)) put(verify.timestamp, verify.timestampPrefix + times[verify.timestampFormat]);
    if (isInBody(verify.signature)) put(verify.signature, verify.prefix + randomHex(32));
  }
  put(fetch?.id, id);
  for (const { path, answer = path } of fetch?.confirms ?? []) {
    const value = textAt(answer, payload) ?? textAt(path, payload) ?? "sample";
    for (const place of [path, answer]) put(place, value);
  }
  // One payload has every path, so it serves as the provider's answer too.
  const [event, answer] = [configuredEvent(mapping, payload as object, headers), fetch && bytesOf(payload as object)];
  return (secret, at) => ({ ...event(secret, at), answer });
}

/** A few paid payments and a repeat. */
export function mappedTraffic(mapping: Mapping, now: Date) {
  const { verify, rules } = mapping;
  if (verify.method === "public_key")
    throw new Refusal(422, `Only the provider can sign for its public key. ${PASTE_INSTEAD}`);
  const payments = rules.filter((rule) => rule.kind === "payment");
  const lead = payments.find(booksAsPaid) ?? payments[0];
  if (!lead) throw new Refusal(422, `The mapping has no rule for payments yet. ${PASTE_INSTEAD}`);
  const told = WHOLE_AMOUNTS.map((whole) => paidEvent(mapping, lead, whole, now));
  return { payments: told.length, notifications: [...told, ...told.slice(-1)] };
}
