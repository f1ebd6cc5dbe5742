import { stripeEvent } from "@/lib/providers/stripe/samples";

export const SENT = "2026-12-01T12:00:00Z";

/** Stripe's event about a payout in złoty that was sent on 1 December 2026, and is expected two days later. */
export function payoutEvent(name, cents, status, { sentAt = SENT, at = sentAt, ...fields } = {}) {
  const created = Date.parse(sentAt) / 1000;
  const payout = {
    id: `po_${name}`,
    object: "payout",
    amount: cents,
    currency: "pln",
    status,
    created,
    arrival_date: Date.parse(sentAt.slice(0, 10)) / 1000 + 2 * 86_400,
    balance_transaction: `txn_${name}`,
    failure_balance_transaction: ["failed", "canceled"].includes(status) ? `txn_${name}_back` : null,
    ...fields,
  };
  const change = status === "pending" ? "created" : status === "in_transit" ? "updated" : status;
  return stripeEvent(`payout.${change}`, payout, { at: new Date(at) });
}

/** A statement of one account in złoty. A line is `[day, cents, text]`. */
export function mt940(opening, firstDay, lastDay, lines) {
  const date = (day) => day.slice(2).replaceAll("-", "");
  const [mark, size] = [
    (cents) => (cents < 0 ? "D" : "C"),
    (cents) => (Math.abs(cents) / 100).toFixed(2).replace(".", ","),
  ];
  const balance = (cents, day) => `${mark(cents)}${date(day)}PLN${size(cents)}`;
  const closing = lines.reduce((sum, [, cents]) => sum + cents, opening);
  return [
    ":20:STATEMENT",
    ":25:PL61109010140000071219812874",
    ":28C:0",
    `:60F:${balance(opening, firstDay)}`,
    ...lines.flatMap(([day, cents, text]) => [`:61:${date(day)}${mark(cents)}${size(cents)}NTRFNONREF`, `:86:${text}`]),
    `:62F:${balance(closing, lastDay)}`,
    "-",
  ].join("\r\n");
}
