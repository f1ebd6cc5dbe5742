// Sample traffic for a configurable source, made by reading its mapping backwards.
import type { Mapping, PartRule, PaymentRule } from "@/db/formats/mapping/schema";
import { alternativesOf, readsHeader } from "@/db/formats/mapping/syntax";
import { currencyDigits } from "@/lib/kernel/money/currencies";
import { Refusal } from "@/lib/kernel/refusal";
import { placeAt, textAt } from "@/lib/providers/configurable/paths";
import { FIXED_DIGITS } from "@/lib/providers/configurable/rules";
import { configuredEvent } from "./configured";
import { randomHex, secondsOf, type SimulatedNotification } from "./notification";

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
  const payload = {};
  const headers: Record<string, string> = {};
  const put = (path: string | undefined, value: string | undefined) => {
    if (path && value && textAt(path, payload, headers) === undefined) placeAt(path, value, payload, headers);
  };
  const word = wordOf(lead);
  const type = lead.types.find((name) => word && name.includes(word)) ?? lead.types[0];
  const { delivery, rules } = mapping;
  put(delivery.type, type);
  for (const { path, is } of lead.when) put(path, is[0] ?? "sample");

  const id = `sample_${randomHex(12)}`;
  const alongside = rules.filter(
    (rule) => rule.when.length === 0 && (!rule.types[0] || rule.types.includes(type ?? "")),
  );
  for (const rule of [lead, ...alongside]) {
    if (rule.kind === "ignore") continue;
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
  return configuredEvent(mapping, payload, headers);
}

/** A few paid payments and a repeat. */
export function mappedTraffic(mapping: Mapping, now: Date) {
  const { verify, rules } = mapping;
  const stated = verify.method === "hmac" ? [verify.signature, verify.timestamp ?? verify.signature] : [];
  if (stated.some((path) => !readsHeader(path) || alternativesOf(path).length > 1))
    throw new Refusal(422, `Samples can be signed only in a header. ${PASTE_INSTEAD}`);
  const payments = rules.filter((rule) => rule.kind === "payment");
  const lead = payments.find(booksAsPaid) ?? payments[0];
  if (!lead) throw new Refusal(422, `The mapping has no rule for payments yet. ${PASTE_INSTEAD}`);
  const told = WHOLE_AMOUNTS.map((whole) => paidEvent(mapping, lead, whole, now));
  return { payments: told.length, notifications: [...told, ...told.slice(-1)] };
}
