import type { Page } from "@/lib/kernel/api/paging";

interface Identified {
  id: string;
}

const byId = <Row extends Identified>(rows: Row[]) => new Map(rows.map((row) => [row.id, row]));

/** The pages' rows, each once: in a list whose order can change, one may come on two pages. */
export const rowsOf = <Row extends Identified>(pages: Page<Row>[]) => [
  ...byId(pages.flatMap((page) => page.data)).values(),
];

/**
 * The same pages, brought up to date by a fresh read from the top. A row is dropped if that read has passed its place
 * without finding it; rows beyond the read's reach stay as they are.
 */
export function withFreshRows<Row extends Identified>(pages: Page<Row>[], fresh: Page<Row>) {
  const [freshRows, shown] = [byId(fresh.data), rowsOf(pages)];
  const known = byId(shown);
  const lastKnown = fresh.data.findLast((row) => known.has(row.id));
  const reach = fresh.nextCursor ? shown.findIndex((row) => row.id === lastKnown?.id) + 1 : shown.length;
  const gone = byId(shown.slice(0, reach).filter((row) => !freshRows.has(row.id)));
  return pages.map((page) => ({
    ...page,
    data: page.data.filter((row) => !gone.has(row.id)).map((row) => freshRows.get(row.id) ?? row),
  }));
}

export function countNewRows<Row extends Identified>(shown: Row[], fresh: Page<Row>, hasMore = false) {
  const known = byId(shown);
  // Past the last known row, a list with more behind it only holds older rows.
  const lastKnown = fresh.nextCursor || hasMore ? fresh.data.findLastIndex((row) => known.has(row.id)) : -1;
  return fresh.data.filter((row, index) => !known.has(row.id) && (lastKnown < 0 || index < lastKnown)).length;
}
