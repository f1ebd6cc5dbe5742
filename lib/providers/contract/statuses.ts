import type { StatusMeaning } from "@/db/formats/words";
import { plainWord } from "@/lib/kernel/tables/sheet";

/** Our own words and the providers'. A refund or a dispute leaves a payment paid. */
const WORDS: Record<StatusMeaning, string> = {
  pending: "pending created processing incomplete requires_payment_method requires_confirmation requires_action",
  failed: "failed declined refused blocked error",
  authorized: "authorized authorised uncaptured requires_capture",
  expired: "expired",
  canceled: "canceled cancelled voided",
  paid: "paid succeeded success successful settled sent_for_settle captured completed partially_refunded partial_refund disputed",
  refunded: "refunded",
};

/** Gives a function from a file's word to its meaning. A person's own answers come first. */
export function statusMeanings(
  answers: Record<string, StatusMeaning> = {},
): (word: string) => StatusMeaning | undefined {
  const meanings = new Map<string, StatusMeaning>();
  for (const [meaning, words] of Object.entries(WORDS) as [StatusMeaning, string][])
    for (const word of words.split(" ")) meanings.set(plainWord(word), meaning);
  for (const [word, meaning] of Object.entries(answers)) meanings.set(plainWord(word), meaning);
  return (word) => meanings.get(word) ?? meanings.get(word.toLowerCase()) ?? meanings.get(plainWord(word));
}
