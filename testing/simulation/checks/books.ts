// What the API says of one history at its end.
import { cents, sum } from "../model/cents";
import type { BookedPayment, Exception, Gap, Invoice, Posting, Transfer } from "../replies";
import type { World } from "../world";

export interface Finding {
  /** The same for all faults of one sort, and kept while a history is shrunk. */
  kind: string;
  detail: string;
}

export interface Books {
  payments: BookedPayment[];
  transfers: Transfer[];
  gaps: Gap[];
  /** Open and closed. */
  exceptions: Exception[];
  invoices: Map<string, Invoice>;
  balances: Map<string, number>;
}

export type Check = (world: World, books: Books) => Iterable<Finding> | AsyncIterable<Finding>;

export async function readExceptions(world: World, filter: Record<string, string> = {}): Promise<Exception[]> {
  const { list } = world.as.admin;
  const rows = await list<Exception>("/exceptions", { ...filter, source: world.slug });
  // An invoice's exception has no source until a payment names it.
  for (const { id } of world.accounts.invoices)
    rows.push(...(await list<Exception>("/exceptions", { ...filter, invoice: id })));
  return [...new Map(rows.map((row) => [row.id, row])).values()];
}

export async function readBooks(world: World): Promise<Books> {
  const { call, list } = world.as.admin;
  const source = { source: world.slug };
  const books: Books = {
    payments: (await list<BookedPayment>("/payments", source)).filter(({ mergedInto }) => !mergedInto),
    transfers: await list("/ledger/transfers", source),
    gaps: await list("/gaps", source),
    exceptions: await readExceptions(world),
    invoices: new Map(),
    balances: new Map(),
  };
  for (const { id } of world.accounts.invoices) books.invoices.set(id, await call("GET", `/invoices/${id}`));
  for (const { id } of world.accounts.wallets)
    books.balances.set(id, cents((await call<{ balance: string }>("GET", `/wallets/${id}`)).balance));
  return books;
}

export const debited = (postings: Posting[], account: string): number =>
  sum(
    postings,
    ({ debit, credit, amount }) => cents(amount) * (Number(debit === account) - Number(credit === account)),
  );

/** The amount that an exception owns up to: its own while it is open, or that at which a person accepted it. */
export function ownedUp({ accounts }: World, { id, status, amount }: Exception): number {
  return status === "open" || accounts.accepted.get(id) === cents(amount) ? cents(amount) : 0;
}
