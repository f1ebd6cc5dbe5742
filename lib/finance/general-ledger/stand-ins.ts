// A company that has set no account yet still gets a whole file, under accounts that none of its own should resemble.
import { JOURNAL_ACCOUNTS } from "@/db/formats/journal-words";
import type { Format } from "./formats/format";
import type { Content } from "./journals";

/** They are never mixed with the company's own, where a forgotten account could pass unseen. */
export function withStandIns<Given extends Content>(given: Given, { needs, standIn }: Format): Given {
  const { accounts: own, settings } = given.presentation;
  if (!standIn || own.some((rule) => needs.some((field) => rule[field] !== null))) return given;
  const unset = { source: null, currency: null, movement: null, code: null, name: null, taxCode: null };
  const accounts = JOURNAL_ACCOUNTS.map((account, index) => {
    return { ...unset, account, ...standIn(account, String(index + 1).padStart(2, "0"), settings) };
  });
  return { ...given, presentation: { accounts, settings } };
}
