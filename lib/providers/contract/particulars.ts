// The details of a payment that no money depends on. What is too long or too much is cut, and never refused.
import { excerpt, storableId } from "@/lib/kernel/text";
import type { Particulars, PaymentMethod, TryFailure } from "./facts";

/** Stripe's own limits, so that its metadata is kept whole. */
export const METADATA_KEYS = 50;
const KEY_CHARS = 40;
const VALUE_CHARS = 500;
const NAME_CHARS = 200;
const WORD_CHARS = 60;

function cut(text: string | undefined, chars: number): string | undefined {
  const trimmed = text?.trim();
  return trimmed ? excerpt(trimmed, chars) : undefined;
}

function boundedMetadata(metadata: Record<string, string>): Record<string, string> | undefined {
  const entries = Object.entries(metadata)
    .filter(([key, value]) => key !== "" && value !== "")
    .slice(0, METADATA_KEYS)
    .map(([key, value]) => [excerpt(key, KEY_CHARS), excerpt(value, VALUE_CHARS)] as const);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

function boundedMethod({ type, brand, last4 }: PaymentMethod): PaymentMethod | undefined {
  const word = cut(type, WORD_CHARS)?.toLowerCase();
  if (!word) return undefined;
  // Only four characters are ever kept, even where a mapping points at a whole card number.
  return { type: word, brand: cut(brand, WORD_CHARS)?.toLowerCase(), last4: last4?.trim().match(/\w{4}$/)?.[0] };
}

function boundedFailure({ code, message, tryId }: TryFailure): TryFailure | undefined {
  const failure = { code: cut(code, WORD_CHARS), message: cut(message, VALUE_CHARS) };
  return (failure.code ?? failure.message) ? { ...failure, tryId: tryId ? storableId(tryId) : undefined } : undefined;
}

export function boundedParticulars({ customerName, customerId, metadata, method, failure }: Particulars): Particulars {
  return {
    customerName: cut(customerName, NAME_CHARS),
    customerId: customerId ? storableId(customerId) : undefined,
    metadata: metadata && boundedMetadata(metadata),
    method: method && boundedMethod(method),
    failure: failure && boundedFailure(failure),
  };
}
