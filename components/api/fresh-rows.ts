import type { Page } from "@/lib/api/paging";

/** Updates the shown rows from a fresh first page, in place, and counts the rows that it has and they lack. */
export function withFreshRows<Row extends { id: string }>(shown: Row[], fresh: Page<Row> | undefined) {
  const rows = new Map(shown.map((row) => [row.id, row]));
  const head = fresh?.data ?? [];
  // Past the last known row, a page with more behind it only holds older rows that moved up.
  const lastKnown = fresh?.nextCursor ? head.findLastIndex((row) => rows.has(row.id)) : -1;
  let newCount = 0;
  head.forEach((row, index) => {
    if (rows.has(row.id)) rows.set(row.id, row);
    else if (lastKnown < 0 || index < lastKnown) newCount += 1;
  });
  return { rows: [...rows.values()], newCount };
}
