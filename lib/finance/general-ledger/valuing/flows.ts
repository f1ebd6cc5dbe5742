import type { Flow } from "@/db/formats/general-ledger";
import type { JournalAccount } from "@/db/formats/journal-words";

export const flowOf = ({ movement, debit, credit, source, currency }: Flow): Flow => ({
  movement,
  debit,
  credit,
  source,
  currency,
});

export const flowKey = ({ source, currency, movement, debit, credit }: Flow): string =>
  [source ?? "~", currency, movement, debit, credit].join(" ");

/** Money enters these through a source and leaves without one, so no source has a balance of its own in them. */
const POOLED: JournalAccount[] = ["wallets", "collections"];

/** The source whose part of the account a flow changes. */
export const holderOf = (account: JournalAccount, { source }: Flow): string | null =>
  POOLED.includes(account) ? null : source;

/** By code points, which no locale can change. */
export const inOrderOf =
  <Item>(keyOf: (item: Item) => string) =>
  (a: Item, b: Item): number =>
    Number(keyOf(a) > keyOf(b)) - Number(keyOf(a) < keyOf(b));
