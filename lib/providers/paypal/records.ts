import { spellTime } from "@/lib/kernel/calendar/days";
import { DAY_MS } from "@/lib/kernel/durations";
import { ApiFailure, type ApiAccess, type OfficialRecord, type Range, type RecordsApi } from "../contract/records";
import { readOrFail } from "../toolkit/records-calls";
import { DISPUTES_FEATURE, find, read, SEARCH_FEATURE, wholeSecond } from "./client";
import { readDispute } from "./dispute";
import { readPayment } from "./payment";
import { readRefund } from "./refund";
import { findRow, SEARCH_LAG_MS, searchRows } from "./search";
import { isSale, movementRecord, parseRow, partRecord, saleRecord, type SearchRow } from "./search-rows";
import { signedMoneyOf, timeOf } from "./values";

const DISPUTES_PATH = "/v1/customer/disputes";
const DISPUTES_PAGE_SIZE = 50;
/** PayPal lists the disputes of 180 days. */
const DISPUTE_HISTORY_MS = 179 * DAY_MS;
/** A chargeback's reversal may name the chargeback, which names the payment. */
const MAX_LINKS = 3;

type Known = (externalIds: string[]) => Promise<Map<string, string>>;

async function findPayment(access: ApiAccess, id: string): Promise<OfficialRecord | undefined> {
  const payment = (await find(access, "/v2/payments/captures", id)) ?? (await find(access, "/v1/payments/sale", id));
  if (!payment) return undefined;
  const now = access.now().getTime();
  const news = readOrFail(`PayPal's payment ${id}`, () => readPayment(payment, { sentAt: now, asOf: now }));
  return { recordId: id, type: "record.payment", record: payment.values, reading: { payment: news } };
}

/** A refund or a dispute, with the payment's own record if that is neither known here nor in this pull. */
async function partRecords(access: ApiAccess, row: SearchRow, isKnown: (id: string) => Promise<boolean>) {
  const asOf = access.now().getTime();
  let id = row.referenceId;
  for (let links = 0; id !== undefined && links < MAX_LINKS; links++) {
    if (await isKnown(id)) return [partRecord(row, id)];
    const found = await findRow(access, id, row.at);
    const earlier = found && parseRow(found);
    if (!earlier) break;
    if (isSale(earlier)) return [saleRecord(earlier, asOf), partRecord(row, id)];
    if (earlier.subject === "capture") return movementRecord(row, asOf);
    id = earlier.referenceId;
  }
  // Under an id that nothing here has, it becomes a gap, and so reaches a person.
  const paymentId = id ?? row.id;
  return [(await findPayment(access, paymentId)) ?? [], partRecord(row, paymentId)].flat();
}

/** A dispute that has changed since the range began is given as it stands, since the list has no earlier state. */
async function* disputeRecords(access: ApiAccess, { from, to }: Range, isKnown: (id: string) => Promise<boolean>) {
  const now = access.now().getTime();
  const since = new Date(Math.min(Math.max(from.getTime(), now - DISPUTE_HISTORY_MS), now)).toISOString();
  const query = new URLSearchParams({ update_time_after: since, page_size: String(DISPUTES_PAGE_SIZE) });
  for (const tokens = new Set<string>(); ;) {
    const page = await read(access, `${DISPUTES_PATH}?${query}`, DISPUTES_FEATURE);
    for (const item of readOrFail("PayPal's list of disputes", () => page.objects("items"))) {
      if ((timeOf(item, "create_time") ?? 0) >= to.getTime()) continue;
      const id = readOrFail("PayPal's list of disputes", () => item.text("dispute_id"));
      const dispute = await find(access, DISPUTES_PATH, id, DISPUTES_FEATURE);
      if (!dispute) throw new ApiFailure(`PayPal lists the dispute ${id}, but does not give it.`);
      const payment = readOrFail(`PayPal's dispute ${id}`, () => readDispute(dispute, now));
      const record = { recordId: id, type: "record.dispute", record: dispute.values, reading: { payment } };
      if (await isKnown(payment.id)) yield [record];
      // The list also has the disputes that this account opened as a buyer, whose payments PayPal does not give it.
      else yield [await findPayment(access, payment.id)].flatMap((own) => (own ? [own, record] : []));
    }
    const next = readOrFail("PayPal's list of disputes", () => page.objects("links")).find(
      (link) => link.values.rel === "next",
    );
    const token = new URLSearchParams(next?.optionalText("href")?.split("?")[1]).get("next_page_token");
    if (!token) return;
    if (tokens.has(token)) throw new ApiFailure("PayPal's list of disputes gives the same page again.");
    tokens.add(token);
    query.set("next_page_token", token);
  }
}

async function* list(access: ApiAccess, range: Range, known?: Known): AsyncGenerator<OfficialRecord[]> {
  const sales = new Set<string>();
  const parts: SearchRow[] = [];
  for await (const page of searchRows(access, range)) {
    const asOf = access.now().getTime();
    yield page.map(parseRow).flatMap((row) => {
      if (isSale(row)) {
        sales.add(row.id);
        return saleRecord(row, asOf);
      }
      if (row.subject !== "refund" && row.subject !== "dispute") return movementRecord(row, asOf);
      parts.push(row);
      return [];
    });
  }
  const isKnown = async (id: string) => sales.has(id) || ((await known?.([id]))?.has(id) ?? false);
  for (const row of parts) yield await partRecords(access, row, isKnown);
  yield* disputeRecords(access, range, isKnown);
}

/** What PayPal holds back is booked as a reserve, so the books' figure is the available one. */
async function balance(access: ApiAccess, at?: Date): Promise<Record<string, string>> {
  const lastSecond = at && at.getTime() - 1;
  const query = lastSecond === undefined ? "" : `?${new URLSearchParams({ as_of_time: wholeSecond(lastSecond) })}`;
  const reply = await read(access, `/v1/reporting/balances${query}`, SEARCH_FEATURE);
  const refreshedAt = timeOf(reply, "last_refresh_time") ?? access.now().getTime() - SEARCH_LAG_MS;
  if (lastSecond !== undefined && refreshedAt < Date.parse(wholeSecond(lastSecond)))
    throw new ApiFailure(`PayPal's balances reach only to ${spellTime(new Date(refreshedAt))}. Try again later.`);
  return readOrFail("PayPal's balances", () => {
    if (!reply.has("balances")) throw reply.invalid("balances", "a list");
    const available = reply
      .objects("balances")
      .map((one) => signedMoneyOf(one.optionalObject("available_balance") ?? one.object("total_balance")));
    return Object.fromEntries(available.map(({ currency, amount }) => [currency, amount]));
  });
}

export const paypalRecords: RecordsApi = {
  lagMs: SEARCH_LAG_MS,
  cannotCheck: [
    "PayPal cannot list a payment's refunds, so a refund that is booked here and that PayPal does not have is found only by an activity download.",
    "PayPal does not promise that its search uses the ids of its notifications. A missing payment that is applied raises an exception if it may be booked under another id.",
  ],
  statesRefunds: false,
  list,
  findPayment,
  balance,

  async findRefund(access, paymentId, refundId) {
    const refund = await find(access, "/v2/payments/refunds", refundId);
    if (!refund) return undefined;
    const now = access.now().getTime();
    const payment = readOrFail(`PayPal's refund ${refundId}`, () => readRefund(refund, now, paymentId));
    return { recordId: `${refundId}:now`, type: "record.refund", record: refund.values, reading: { payment } };
  },
};
