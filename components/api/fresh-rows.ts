import type { Page } from "@/lib/kernel/api/paging";

interface Identified {
  id: string;
}

const byId = <Row extends Identified>(rows: Row[]) => new Map(rows.map((row) => [row.id, row]));

/** The pages' rows, each once: in a list whose order can change, one may come on two pages. */
export const rowsOf = <Row extends Identified>(pages: Page<Row>[]) => [
  ...byId(pages.flatMap((page) => page.data)).values(),
];

/** The same pages, with the rows that a fresh first page also has brought up to date. */
export function withFreshRows<Row extends Identified>(pages: Page<Row>[], fresh: Page<Row>) {
  const freshRows = byId(fresh.data);
  return pages.map((page) => ({ ...page, data: page.data.map((row) => freshRows.get(row.id) ?? row) }));
}

export function countNewRows<Row extends Identified>(shown: Row[], fresh: Page<Row>) {
  const known = byId(shown);
  // Past the last known row, a page with more behind it only holds older rows that moved up.
  const lastKnown = fresh.nextCursor ? fresh.data.findLastIndex((row) => known.has(row.id)) : -1;
  return fresh.data.filter((row, index) => !known.has(row.id) && (lastKnown < 0 || index < lastKnown)).length;
}
