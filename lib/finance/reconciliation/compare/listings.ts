// Remembers the rows that a statement of another period will need. A row that plainly agreed is not kept.
import { and, desc, eq, inArray, ne, not } from "drizzle-orm";
import { isAnyOf } from "@/db/bulk";
import type { Official, PaymentEntry, Terms } from "@/db/formats/official";
import { toMicros } from "@/db/micros";
import { gaps, reconciliations, type Reconciliation } from "@/db/schema/reconciliation";
import { listings } from "@/db/schema/reconciliation-rows";
import type { Derived } from "@/lib/books/payments/derive";
import type { Context } from "@/lib/kernel/context";
import { DAY_MS } from "@/lib/kernel/durations";
import { countedRows, isTaking, lists, sumOfRows, undoes } from "./rows";

/** The rows to keep: all but those that give the whole of a payment on the days on which it is booked. */
export function rowsToKeep(official: Official, { paidAt, received }: Derived): PaymentEntry[] {
  const rows = countedRows(official).filter(({ status }) => status === "paid");
  const isOfTheseDays = paidAt !== null && paidAt >= official.from && paidAt < official.to;
  const isWhole = rows.every(({ kind }) => kind === "payment") || sumOfRows(rows) === received;
  return isOfTheseDays && isWhole && rows.every((row) => isTaking(row) && !undoes(row)) ? [] : rows;
}

interface Listing {
  from: number;
  to: number;
  entries: PaymentEntry[];
  lists(kind: string): boolean;
}

const sortOf = (row: PaymentEntry): string => (isTaking(row) ? "payment" : row.kind);

/** A newer statement of the same days replaces an older one's rows, but several batches of one day each have their own. */
function replaces(newer: Listing, old: PaymentEntry, { hasOwnPartIds }: Terms): boolean {
  const alike = newer.entries.filter((row) => sortOf(row) === sortOf(old));
  const at = old.when.from;
  if (old.partId && !hasOwnPartIds && alike.every(({ partId }) => partId))
    return alike.some(
      (row) => row.partId === old.partId && undoes(row) === undoes(old) && Math.abs(row.when.from - at) < DAY_MS,
    );
  if (at >= newer.from && at < newer.to && newer.lists(sortOf(old))) return true;
  return alike.some((row) => row.when.from === at && toMicros(row.amount) === toMicros(old.amount));
}

type Remembered = Pick<Official, "elsewhere" | "sought">;

/** Gives, for a payment and its rows in this statement, what the source's other statements left known and unknown. */
export async function loadListings(ctx: Context, run: Reconciliation, terms: Terms, externalIds: string[]) {
  const { id, sourceId, status, from, to } = reconciliations;
  const kept = await ctx.db
    .select({ externalId: listings.externalId, entries: listings.entries, from, to })
    .from(listings)
    .innerJoin(reconciliations, eq(id, listings.reconciliationId))
    .where(
      and(isAnyOf(listings.externalId, externalIds), eq(sourceId, run.sourceId), eq(status, "done"), ne(id, run.id)),
    )
    .orderBy(desc(id));
  const isUnlisted = and(inArray(gaps.kind, ["refund_unlisted", "dispute_unlisted"]), not(gaps.healed));
  const unlisted =
    lists(terms, "refund") || lists(terms, "dispute")
      ? await ctx.db
          .select({ externalId: gaps.externalId, sourceId: gaps.sourceId, official: gaps.official })
          .from(gaps)
          .where(and(isAnyOf(gaps.externalId, externalIds), isUnlisted))
      : [];

  return (externalId: string, entries: PaymentEntry[]): Remembered => {
    const newer: Listing[] = [{ from: terms.from, to: terms.to, entries, lists: (kind) => lists(terms, kind) }];
    const elsewhere: PaymentEntry[] = [];
    for (const older of kept.filter((listing) => listing.externalId === externalId)) {
      elsewhere.push(...older.entries.filter((row) => !newer.some((listing) => replaces(listing, row, terms))));
      const hasRowOf = (kind: string) => older.entries.some((row) => sortOf(row) === kind);
      newer.push({ from: older.from.getTime(), to: older.to.getTime(), entries: older.entries, lists: hasRowOf });
    }
    const sought = unlisted.flatMap((gap) =>
      gap.externalId === externalId && gap.sourceId === run.sourceId ? (gap.official.sought ?? []) : [],
    );
    return { elsewhere: elsewhere.length > 0 ? elsewhere : undefined, sought: sought.length > 0 ? sought : undefined };
  };
}
