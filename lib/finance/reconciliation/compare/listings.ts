// Remembers the rows that a statement of another period will need. A row that plainly agreed is not kept here.
import { and, eq, inArray, isNotNull, ne, not, sql } from "drizzle-orm";
import { isAnyOf } from "@/db/bulk";
import type { Official, PaymentEntry, Terms } from "@/db/formats/official";
import { toMicros } from "@/db/micros";
import { batchReadings, batchRows } from "@/db/schema/batches";
import { gaps, reconciliations, type Reconciliation } from "@/db/schema/reconciliation";
import { listings } from "@/db/schema/reconciliation-rows";
import type { Derived } from "@/lib/books/payments/derive";
import type { Context } from "@/lib/kernel/context";
import { DAY_MS } from "@/lib/kernel/durations";
import { groupBy } from "@/lib/kernel/grouping";
import { batchNumber, countedRows, isTaking, lists, sumOfRows, undoes } from "./rows";

const covers = ({ from, to }: { from: number; to: number }, at: number | null) => at !== null && at >= from && at < to;

/**
 * The rows to keep: all but those that give the whole of a payment on the days on which it is booked. An empty list
 * is kept where the payment was begun earlier and is not listed, for the statement of that earlier day to find.
 */
export function rowsToKeep(official: Official, { createdAt, paidAt, received }: Derived): PaymentEntry[] | undefined {
  const rows = countedRows(official).filter(({ status }) => status === "paid");
  const isOfTheseDays = covers(official, paidAt);
  const isBegunEarlier = isOfTheseDays && createdAt !== null && createdAt < official.from;
  if (isBegunEarlier && lists(official, "payment") && !official.entries.some(isTaking)) return rows;
  const isWhole = rows.every(({ kind }) => kind === "payment") || sumOfRows(rows) === received;
  const agreesPlainly = isOfTheseDays && isWhole && rows.every((row) => isTaking(row) && !undoes(row));
  return agreesPlainly || rows.length === 0 ? undefined : rows;
}

interface Listing {
  from: number;
  to: number;
  entries: PaymentEntry[];
  batches: string[];
  lists(kind: string): boolean;
}

const sortOf = (row: PaymentEntry): string => (isTaking(row) ? "payment" : row.kind);

/** A newer statement of the same days replaces an older one's rows, but several batches of one day each have their own. */
function replaces(newer: Listing, old: PaymentEntry, { hasOwnPartIds }: Terms): boolean {
  const alike = newer.entries.filter((row) => sortOf(row) === sortOf(old));
  const at = old.when.from;
  const batch = batchNumber(old.batch);
  if (batch && newer.batches.length > 0) {
    const isSameRow = (row: PaymentEntry) => batchNumber(row.batch) === batch && row.partId === old.partId;
    return alike.some(isSameRow) || (covers(newer, at) && newer.batches.includes(old.batch ?? ""));
  }
  if (old.partId && !hasOwnPartIds && alike.every(({ partId }) => partId))
    return alike.some(
      (row) => row.partId === old.partId && undoes(row) === undoes(old) && Math.abs(row.when.from - at) < DAY_MS,
    );
  if (at >= newer.from && at < newer.to && newer.lists(sortOf(old))) return true;
  return alike.some((row) => row.when.from === at && toMicros(row.amount) === toMicros(old.amount));
}

type Remembered = Pick<Official, "elsewhere" | "sought" | "isUnlistedNextDoor">;

/** The source's other statements, the latest first. */
export async function loadStatements(ctx: Context, run: Reconciliation) {
  const { id, sourceId, status, fileId, from, to, asOf } = reconciliations;
  const listsPayments = sql<boolean>`summary -> 'listsNoPayments' is null`;
  const rows = await ctx.db
    .select({ id, from, to, asOf, listsPayments, readingId: batchReadings.id, batches: batchReadings.batches })
    .from(reconciliations)
    .leftJoin(batchReadings, eq(batchReadings.reconciliationId, id))
    .where(and(eq(sourceId, run.sourceId), eq(status, "done"), isNotNull(fileId), ne(id, run.id)))
    .orderBy(sql`${id} desc`);
  return rows.map((row) => {
    const to = Math.min(row.to.getTime(), row.asOf?.getTime() ?? Infinity);
    return { ...row, from: row.from.getTime(), to, batches: row.batches ?? [] };
  });
}

export type Statements = Awaited<ReturnType<typeof loadStatements>>;

async function loadKept(ctx: Context, statements: Statements, terms: Terms, externalIds: string[]) {
  const kept = await ctx.db.select().from(listings).where(isAnyOf(listings.externalId, externalIds));
  const captures = lists(terms, "capture")
    ? await ctx.db
        .select({ readingId: batchRows.readingId, payment: batchRows.payment, capture: batchRows.capture })
        .from(batchRows)
        .where(and(isAnyOf(batchRows.payment, externalIds), isNotNull(batchRows.capture)))
    : [];
  const [keptOf, capturesOf] = [groupBy(kept, (row) => row.externalId), groupBy(captures, (row) => row.payment)];
  return (externalId: string) => {
    const [listed = [], captured = []] = [keptOf.get(externalId), capturesOf.get(externalId)];
    if (listed.length + captured.length === 0) return [];
    return statements.flatMap((statement) => {
      const entries = listed.find(({ reconciliationId }) => reconciliationId === statement.id)?.entries;
      const plain = captured.flatMap(({ readingId, capture }) => (readingId === statement.readingId && capture) || []);
      // Without batch numbers, a statement of the same days may as well be a corrected one.
      const stands = (row: PaymentEntry) => row.batch !== undefined || !covers(terms, row.when.from);
      const others = plain.filter((row) => stands(row) && !entries?.some(({ line }) => line === row.line));
      return entries || others.length > 0 ? { ...statement, entries: [...(entries ?? []), ...others] } : [];
    });
  };
}

/** Gives, for a payment and its rows in this statement, what the source's other statements left known and unknown. */
export async function loadListings(
  ctx: Context,
  { run, terms, batches, statements }: { run: Reconciliation; terms: Terms; batches: string[]; statements: Statements },
  externalIds: string[],
) {
  const keptOf = await loadKept(ctx, statements, terms, externalIds);
  const kinds = (["capture", "refund", "dispute"] as const).filter((kind) => lists(terms, kind));
  const isUnlisted = inArray(
    gaps.kind,
    kinds.map((kind) => `${kind}_unlisted` as const),
  );
  const unlisted =
    kinds.length > 0
      ? await ctx.db
          .select({ externalId: gaps.externalId, sourceId: gaps.sourceId, official: gaps.official })
          .from(gaps)
          .where(and(isAnyOf(gaps.externalId, externalIds), isUnlisted, not(gaps.healed)))
      : [];
  const statementOn = (at: number | null) => statements.find((one) => one.listsPayments && covers(one, at));

  return (externalId: string, entries: PaymentEntry[], { createdAt, paidAt, lines }: Derived): Remembered => {
    const kept = keptOf(externalId);
    const newer: Listing[] = [
      { from: terms.from, to: terms.to, entries, batches, lists: (kind) => lists(terms, kind) },
    ];
    const elsewhere: PaymentEntry[] = [];
    for (const older of kept) {
      elsewhere.push(...older.entries.filter((row) => !newer.some((listing) => replaces(listing, row, terms))));
      newer.push({ ...older, lists: (kind) => older.entries.some((row) => sortOf(row) === kind) });
    }
    const sought = unlisted.flatMap((gap) =>
      gap.externalId === externalId && gap.sourceId === run.sourceId ? (gap.official.sought ?? []) : [],
    );
    const captures = lists(terms, "capture") ? lines.filter(({ kind }) => kind === "payment") : [];
    if (captures.length > 1) sought.push(...captures.flatMap(({ id, at }) => (statementOn(at) ? `capture:${id}` : [])));
    const isUnlistedNextDoor =
      !entries.some(isTaking) &&
      (covers(terms, paidAt)
        ? !covers(terms, createdAt) && statementOn(createdAt) !== undefined
        : covers(terms, createdAt) && kept.some(({ id }) => id === statementOn(paidAt)?.id));
    return {
      elsewhere: elsewhere.length > 0 ? elsewhere : undefined,
      sought: sought.length > 0 ? sought : undefined,
      isUnlistedNextDoor: isUnlistedNextDoor || undefined,
    };
  };
}
