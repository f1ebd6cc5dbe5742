// Finds where a flow's side goes in the general ledger.
import type { AccountRule, Flow } from "@/db/formats/general-ledger";
import type { JournalAccount } from "@/db/formats/journal-words";
import type { Side } from "./formats/format";

/** More conditions come first. Among as many, the movement counts most and the currency least. */
const rankOf = ({ movement, source, currency }: AccountRule): number =>
  (movement ? 14 : 0) + (source ? 12 : 0) + (currency ? 11 : 0);

export function placeOf(rules: AccountRule[], account: JournalAccount, flow: Flow): Side {
  const fitting = rules
    .filter((rule) => rule.account === account)
    .filter((rule) => (["source", "currency", "movement"] as const).every((by) => !rule[by] || rule[by] === flow[by]))
    .sort((a, b) => rankOf(b) - rankOf(a));
  // Code and name come from one row, since a wider row's name would be another account's.
  const place = fitting.find(({ code, name }) => code ?? name);
  const taxed = fitting.find((rule) => rule.taxCode ?? rule === place);
  return { account, code: place?.code ?? null, name: place?.name ?? null, taxCode: taxed?.taxCode ?? null };
}
