// PayPal's transaction search: every row that changed the balance, a month at a time and up to three hours late.
import { spellTime } from "@/lib/kernel/calendar/days";
import { DAY_MS, HOUR_MS, SECOND_MS } from "@/lib/kernel/durations";
import { ApiFailure, type ApiAccess } from "../contract/records";
import type { Fields } from "../toolkit/fields";
import { readOrFail } from "../toolkit/records-calls";
import { ask, SEARCH_FEATURE, wholeSecond } from "./client";
import { timeOf } from "./values";

export const SEARCH_LAG_MS = 3 * HOUR_MS;
const WINDOW_MS = 31 * DAY_MS;
const HISTORY_MS = 3 * 365 * DAY_MS;
const PAGE_SIZE = 500;
const TOO_LARGE = "RESULTSET_TOO_LARGE";
/** A payment can be disputed or refunded for 180 days. */
const WINDOWS_BACK = 6;

/** In whole seconds' milliseconds. `to` is excluded. */
interface Window {
  from: number;
  to: number;
}

const roundUp = (ms: number) => Math.ceil(ms / SECOND_MS) * SECOND_MS;

function searchPage(access: ApiAccess, { from, to }: Window, page: number, filter: Record<string, string> = {}) {
  const query = new URLSearchParams({
    start_date: wholeSecond(from),
    end_date: wholeSecond(to - SECOND_MS),
    fields: "transaction_info,payer_info",
    balance_affecting_records_only: "Y",
    page_size: String(PAGE_SIZE),
    page: String(page),
    ...filter,
  });
  const accepts = (name: string, message: string) => name === TOO_LARGE || /start date is not available/i.test(message);
  return ask(access, `/v1/reporting/transactions?${query}`, { accepts, feature: SEARCH_FEATURE });
}

/** A pull counts as having checked all but its last three hours, so a search that is further behind ends it. */
function requireFresh(access: ApiAccess, { to }: Window, refreshedAt: number | undefined): void {
  const needed = Math.min(to - SECOND_MS, access.now().getTime() - SEARCH_LAG_MS - SECOND_MS);
  if (refreshedAt !== undefined && refreshedAt < needed)
    throw new ApiFailure(
      `PayPal's search has nothing after ${spellTime(new Date(refreshedAt))} yet. Pull again later.`,
    );
}

async function* pagesIn(access: ApiAccess, window: Window): AsyncGenerator<Fields[]> {
  let [given, total] = [0, 0];
  for (let page = 1, pages = 1; page <= pages; page++) {
    const reply = await searchPage(access, window, page);
    if (reply === TOO_LARGE) {
      const middle = roundUp((window.from + window.to) / 2);
      if (middle >= window.to) throw new ApiFailure("PayPal finds too many transactions in one second to list them.");
      yield* pagesIn(access, { from: window.from, to: middle });
      yield* pagesIn(access, { from: middle, to: window.to });
      return;
    }
    if (typeof reply === "string") return requireFresh(access, window, window.from - SECOND_MS);
    requireFresh(access, window, timeOf(reply, "last_refreshed_datetime"));
    const rows = readOrFail("PayPal's search", () => {
      pages = Number(reply.integer("total_pages"));
      if (page === 1) total = Number(reply.integer("total_items"));
      return reply.objects("transaction_details");
    });
    if (rows.length === 0) break;
    given += rows.length;
    yield rows;
  }
  if (given < total) throw new ApiFailure(`PayPal counts ${total} transactions, but its pages gave ${given}.`);
}

export async function* searchRows(access: ApiAccess, range: { from: Date; to: Date }): AsyncGenerator<Fields[]> {
  const now = access.now().getTime();
  if (range.from.getTime() < now - HISTORY_MS)
    throw new ApiFailure("PayPal's search reaches back three years. Upload an activity download for earlier days.");
  const end = roundUp(Math.min(range.to.getTime(), now + 1));
  for (let from = roundUp(range.from.getTime()); from < end; from += WINDOW_MS)
    yield* pagesIn(access, { from, to: Math.min(from + WINDOW_MS, end) });
}

/** The search needs dates even for one id, so it is asked for each of the months before a time. */
export async function findRow(access: ApiAccess, id: string, before: number): Promise<Fields | undefined> {
  for (let back = 0; back < WINDOWS_BACK; back++) {
    const to = roundUp(before + 1) - back * WINDOW_MS;
    const reply = await searchPage(access, { from: to - WINDOW_MS, to }, 1, { transaction_id: id });
    if (typeof reply === "string") continue;
    const [row] = readOrFail("PayPal's search", () => reply.objects("transaction_details"));
    if (row) return row;
  }
  return undefined;
}
