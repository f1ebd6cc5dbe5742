// The last gate before facts are stored, whichever provider, mapping or file they came from.
import { z } from "zod";
import type { PayoutNews } from "@/db/formats/payouts";
import { parseAmount } from "@/lib/kernel/money/amount";
import { isCurrency } from "@/lib/kernel/money/currencies";
import { extended } from "@/lib/kernel/objects";
import { excerpt, storableId } from "@/lib/kernel/text";
import { boundedParticulars } from "@/lib/providers/contract/particulars";
import type { BalanceMovement, Fact, PartFact, Reading } from "@/lib/providers/contract/facts";
import { InvalidData } from "@/lib/providers/contract/provider";

const isoDay = z.iso.date();
const LAST_TIME_MS = Date.UTC(9999, 0, 1);

export const isStorableTime = (ms: number): boolean => ms >= 0 && ms < LAST_TIME_MS;

function refuse(field: string, rule: string, value: unknown): never {
  throw new InvalidData(`${field} ${rule}, but is ${excerpt(String(value), 60)}.`, `${field} ${rule}.`);
}

function checkAmount(field: string, text: string | undefined, signed = false): void {
  if (text === undefined) return;
  const amount = parseAmount(text);
  if (amount === undefined) refuse(field, "must be a decimal of at most 18 digits and six decimals", text);
  if (amount < 0n && !signed) refuse(field, "must not be negative", text);
}

function checkCurrency(code: string | undefined): void {
  if (code !== undefined && !isCurrency(code)) refuse("currency", "must be an ISO 4217 code", code);
}

function checkTime(ms: number | undefined): void {
  if (ms !== undefined && !isStorableTime(ms)) refuse("time", "must lie between 1970 and 9998", ms);
}

const optionalId = (text: string | undefined) => (text ? storableId(text) : undefined);

const optionalReason = (text: string | undefined) => (text ? excerpt(text) : undefined);

function checkPart(fact: PartFact): PartFact {
  checkTime(fact.respondBy);
  return extended(fact, {
    id: storableId(fact.id),
    status: optionalId(fact.status),
    reason: optionalReason(fact.reason),
    bankReference: optionalId(fact.bankReference),
  });
}

function checkFact(fact: Fact): Fact {
  checkTime(fact.at);
  if (fact.kind === "detail") {
    const { reference, wallet, topUpKey, email, account } = fact;
    return extended(fact, {
      reference: optionalId(reference),
      wallet: optionalId(wallet),
      topUpKey: optionalId(topUpKey),
      account: optionalId(account),
      email: optionalId(email?.toLowerCase()),
      ...boundedParticulars(fact),
    });
  }
  if (fact.kind === "fraud_warning") {
    checkTime(fact.createdAt);
    return { ...fact, id: storableId(fact.id), reason: optionalReason(fact.reason) };
  }
  checkAmount("amount", fact.amount, fact.kind === "fee");
  if (fact.kind === "refund_total") {
    checkAmount("earlier refunded amount", fact.fellBy);
    return fact;
  }
  checkCurrency(fact.currency);
  checkTime(fact.createdAt);
  if (fact.kind !== "status") return checkPart(fact);
  checkAmount("received amount", fact.received);
  checkAmount("tax", fact.tax);
  checkAmount("released amount", fact.released);
  return fact;
}

function checkPayout(news: PayoutNews): PayoutNews {
  const { id, expectedOn, bankReference, failureReason, batch, items } = news;
  if (expectedOn !== undefined && !isoDay.safeParse(expectedOn).success)
    refuse("expected day", "must be written YYYY-MM-DD", expectedOn);
  for (const { amount, fee } of items ?? []) for (const text of [amount, fee]) checkAmount("item's amount", text, true);
  return {
    ...news,
    id: optionalId(id),
    batch: optionalId(batch),
    bankReference: optionalId(bankReference),
    failureReason: failureReason && excerpt(failureReason),
    items: items?.map((item) => ({ ...item, id: storableId(item.id), payment: optionalId(item.payment) })),
  };
}

function checkMovement(movement: BalanceMovement): BalanceMovement {
  checkAmount("amount", movement.amount, true);
  checkCurrency(movement.currency);
  checkTime(movement.at);
  const { id, memo, payout } = movement;
  return { ...movement, id: storableId(id), memo: memo && excerpt(memo), payout: payout && checkPayout(payout) };
}

/** The reading with text that Postgres can hold. Throws `InvalidData` on an amount, currency or time that is none. */
export function checkReading({ payment, movements }: Reading): Reading {
  if (payment?.id === "") throw new InvalidData("The payment's id is empty.");
  return {
    payment: payment && {
      id: storableId(payment.id),
      provisional: payment.provisional || undefined,
      aliases: payment.aliases?.map(storableId),
      links: payment.links?.map(storableId),
      facts: payment.facts.map(checkFact),
    },
    movements: movements?.map(checkMovement),
  };
}
