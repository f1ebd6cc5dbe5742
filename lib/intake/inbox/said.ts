import { toMicros } from "@/db/micros";
import { spellFailure } from "@/lib/books/payments/wording";
import { spellAmount } from "@/lib/kernel/money/amount";
import type { Fact, Reading } from "@/lib/providers/contract/facts";

const MAX_PHRASES = 3;

const inWords = (word: string): string => word.toLowerCase().replaceAll("_", " ");

function phraseOf(fact: Fact, paymentCurrency: string | null): string | undefined {
  if (fact.kind === "detail") return fact.failure && `declined: ${spellFailure(fact.failure).slice(0, -1)}`;
  if (fact.kind === "fraud_warning") return "a warning of fraud";
  const currency = ("currency" in fact && fact.currency) || paymentCurrency;
  const stated = fact.kind === "status" ? (fact.received ?? fact.amount) : fact.amount;
  const amount = currency ? spellAmount(toMicros(stated), currency) : stated;
  if (fact.kind === "status") return `${fact.status} ${amount}`;
  if (toMicros(stated) === 0n || fact.kind === "fee") return undefined;
  if (fact.kind === "refund_total") return `${amount} refunded in all`;
  if (fact.kind === "capture") return `${fact.moved ? "captured" : "not captured"} ${amount}`;
  return `${fact.kind} of ${amount} ${inWords(fact.state ?? fact.status ?? (fact.moved ? "made" : "not made"))}`;
}

/** What a notification said, such as "Paid 49.00 PLN" or "Refund of 10.00 PLN pending". Null if it was not read. */
export function saidBy(reading: Reading | null, paymentCurrency: string | null): string | null {
  const phrases = [
    ...(reading?.payment?.facts ?? []).flatMap((fact) => phraseOf(fact, paymentCurrency) ?? []),
    ...(reading?.movements ?? []).map(
      ({ kind, amount, currency }) => `${inWords(kind)} of ${spellAmount(toMicros(amount), currency)}`,
    ),
  ];
  const text = [...new Set(phrases)].slice(0, MAX_PHRASES).join(", ") || (reading?.payment ? "only details" : "");
  return text ? text.charAt(0).toUpperCase() + text.slice(1) : null;
}
