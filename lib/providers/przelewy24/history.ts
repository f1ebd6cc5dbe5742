// The report of transactions, refunds and payouts, which Przelewy24 enables on request.
import { DAY_MS } from "@/lib/kernel/durations";
import { ApiFailure, type ApiAccess } from "../contract/records";
import { Fields } from "../toolkit/fields";
import { isObject } from "../toolkit/json";
import { pointsOfSale, read } from "./client";

const MAX_DAYS = 31;

export const dayOf = (ms: number): string => new Date(ms).toISOString().slice(0, 10).replaceAll("-", "");

/** The documentation has an object in one place and a list of one in another. */
export const within = (parent: Fields | undefined, name: string): Fields[] =>
  isObject(parent?.values[name]) ? [parent.object(name)] : (parent?.objects(name) ?? []);

/** A row with its details beside its amount. Przelewy24 spells `orderId` in two ways. */
export function flatten(row: Fields): Fields {
  const { details, ...outer } = row.values;
  const { ordrId, ...inner } = within(row, "details")[0]?.values ?? {};
  return new Fields({ orderId: ordrId ?? outer.ordrId, ...inner, ...outer });
}

/** The `data` of each page. It throws sooner than end short. */
export async function* pagesOf(
  access: ApiAccess,
  path: string,
  query: Record<string, string>,
): AsyncGenerator<Fields[]> {
  const followed = new Set<string>();
  for (let token: string | undefined; ;) {
    const reply = await read(access, `${path}?${new URLSearchParams({ ...query, ...(token && { token }) })}`);
    if (!reply) throw new ApiFailure(`Przelewy24 has no report at ${path}. Ask it to enable that for your account.`);
    const rows = within(reply, "data");
    yield rows;
    const pageCount = Number(within(reply, "pageInformation")[0]?.values.pageCount ?? NaN);
    const pagesRead = followed.size + 1;
    token = reply.optionalText("token");
    if (pagesRead >= pageCount || (Number.isNaN(pageCount) && (!token || rows.length === 0))) return;
    if (!token || followed.has(token))
      throw new ApiFailure("Przelewy24 says that there are more pages, but gives none.");
    followed.add(token);
  }
}

async function historyRows(access: ApiAccess, fromMs: number, toMs: number): Promise<Fields[]> {
  const pages = [];
  for (let first = fromMs - (fromMs % DAY_MS); first <= toMs; first += MAX_DAYS * DAY_MS) {
    const days = { dateFrom: dayOf(first), dateTo: dayOf(Math.min(first + (MAX_DAYS - 1) * DAY_MS, toMs)) };
    for await (const rows of pagesOf(access, "/report/history", days)) pages.push(rows.map(flatten));
  }
  return pages.flat();
}

/** Undefined for a row without an id, which is refused when it is read. */
function nameOf({ values: { type, orderId, refundId, batchId } }: Fields): string | undefined {
  const id = type === "batch" ? batchId : type === "refund" ? refundId : orderId;
  return id === undefined ? undefined : JSON.stringify([type, id]);
}

/**
 * Each row, with the access that listed it. Whether a history is of one point of sale or of the whole merchant is not
 * documented, so all are read, and what several list counts once.
 */
export async function wholeHistory(access: ApiAccess, fromMs: number, toMs: number): Promise<Map<Fields, ApiAccess>> {
  const listedBy = new Map<Fields, ApiAccess>();
  for (const point of pointsOfSale(access)) {
    const earlier = new Map([...listedBy.keys()].map((row) => [nameOf(row), row]));
    const rows = await historyRows(point, fromMs, toMs).catch((error: unknown) => {
      throw point.name && error instanceof ApiFailure
        ? new ApiFailure(`With the key ${point.name}: ${error.message}`)
        : error;
    });
    for (const row of rows) {
      const name = nameOf(row);
      const same = name === undefined ? undefined : earlier.get(name);
      if (!same) listedBy.set(row, point);
      else if (same.values.amount !== row.values.amount)
        throw new ApiFailure(`Przelewy24's points of sale state different amounts for ${name}.`);
    }
  }
  return listedBy;
}
