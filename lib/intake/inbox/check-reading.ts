// The last gate before facts are stored, whichever provider, mapping or file they came from.
import { parseAmount } from "@/lib/kernel/money/amount";
import { isCurrency } from "@/lib/kernel/money/currencies";
import { excerpt, storableId } from "@/lib/kernel/text";
import type { BalanceMovement, Fact, Reading } from "@/lib/providers/contract/facts";
import { InvalidData } from "@/lib/providers/contract/provider";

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

function checkFact(fact: Fact): Fact {
  checkTime(fact.at);
  if (fact.kind === "detail") {
    const { reference, wallet, topUpKey, email, account } = fact;
    return {
      ...fact,
      reference: optionalId(reference),
      wallet: optionalId(wallet),
      topUpKey: optionalId(topUpKey),
      account: optionalId(account),
      email: optionalId(email?.toLowerCase()),
    };
  }
  checkAmount("amount", fact.amount, fact.kind === "fee");
  if (fact.kind === "refund_total") {
    checkAmount("earlier refunded amount", fact.fellBy);
    return fact;
  }
  checkCurrency(fact.currency);
  checkTime(fact.createdAt);
  if (fact.kind !== "status") return { ...fact, id: storableId(fact.id), status: optionalId(fact.status) };
  checkAmount("received amount", fact.received);
  checkAmount("tax", fact.tax);
  checkAmount("released amount", fact.released);
  return fact;
}

function checkMovement(movement: BalanceMovement): BalanceMovement {
  checkAmount("amount", movement.amount, true);
  checkCurrency(movement.currency);
  checkTime(movement.at);
  return { ...movement, id: storableId(movement.id), memo: movement.memo && excerpt(movement.memo) };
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
