import { SECOND_MS } from "@/lib/kernel/durations";
import { errorMessage } from "@/lib/kernel/log";
import { excerpt } from "@/lib/kernel/text";
import type { ProviderApi } from "../contract/api";
import type { Fact } from "../contract/facts";
import { ApiFailure, type ApiAccess, type OfficialRecord, type Range, type RecordsApi } from "../contract/records";
import { Fields } from "../toolkit/fields";
import { isObject, parseJson } from "../toolkit/json";
import { patiently, readOrFail } from "../toolkit/records-calls";
import { fromIso } from "../toolkit/times";
import { readRefund, readTransaction } from "./read";

const PAGE_SIZE = 100;
const TIMEOUT_MS = 30 * SECOND_MS;
/** The list's order is not documented, so rows may shift between pages; a short count is read again. */
const MAX_PASSES = 3;
const ABSENT = ["TRANSACTION_NOT_FOUND", "REFUND_NOT_FOUND"];

/** Undefined if Paymentic has no such record. */
function get(access: ApiAccess, path: string): Promise<Fields | undefined> {
  return patiently(access, "Paymentic", async () => {
    try {
      const reply = await access.fetch(access.baseUrl + path, {
        headers: { authorization: `Bearer ${access.key}`, accept: "application/json" },
        signal: AbortSignal.timeout(TIMEOUT_MS),
      });
      const body = parseJson(Buffer.from(await reply.arrayBuffer()));
      const fields = isObject(body) ? new Fields(body) : undefined;
      if (reply.ok && fields) return { value: fields };
      const code = fields?.objects("errors")[0]?.optionalText("code") ?? "a reply that is not its API's";
      if (reply.status === 404 && ABSENT.includes(code)) return { value: undefined };
      return { status: reply.status, detail: excerpt(code, 100), retryAfter: reply.headers.get("retry-after") };
    } catch (error) {
      return { detail: errorMessage(error) };
    }
  });
}

const transactionsPath = ({ pointId }: ApiAccess, ...ids: string[]): string =>
  ["/payment/points", encodeURIComponent(pointId ?? ""), "transactions", ...ids.map(encodeURIComponent)].join("/");

const timeOf = (record: Fields, name: string): number | undefined => fromIso(record.values[name])?.getTime();

const isByCard = ({ values }: Fields): boolean => /CARD|VISA|WALLET|^MW$/.test(String(values.paymentMethod));
const isPaid = ({ values }: Fields): boolean => values.status === "PAID";

/** With `autoCapture: false` a transaction is `PAID` while its money is only reserved. Only its details say so. */
const isHeld = ({ values }: Fields): boolean => values.isCaptured === false && values.autoCapture !== true;

function uncaptured(fact: Fact): Fact[] {
  if (fact.kind === "status") return [{ ...fact, status: "authorized" }];
  return fact.kind === "fee" ? [] : [fact];
}

function transactionRecord(access: ApiAccess, transaction: Fields, currency: unknown): OfficialRecord {
  return readOrFail(`Paymentic's transaction ${transaction.optionalText("id") ?? "without an id"}`, () => {
    const id = transaction.text("id");
    const asOf = access.now().getTime();
    const createdAt = timeOf(transaction, "createdAt");
    const at = timeOf(transaction, "paidAt") ?? createdAt ?? asOf;
    const { payment } = readTransaction(id, new Fields({ ...transaction.values, currency }), { at, asOf, createdAt });
    // A notification has no time but its sending, so a late retry would otherwise outrank the record.
    const stated =
      payment?.facts.map((fact) => (fact.kind === "status" ? { ...fact, weight: 2 as const } : fact)) ?? [];
    const facts = isPaid(transaction) && isHeld(transaction) ? stated.flatMap(uncaptured) : stated;
    return {
      recordId: id,
      type: "record.transaction",
      record: transaction.values,
      reading: { payment: { id, facts } },
    };
  });
}

const dataOf = (reply: Fields | undefined) => reply && readOrFail("Paymentic's reply", () => reply.object("data"));

async function findPayment(access: ApiAccess, id: string): Promise<OfficialRecord | undefined> {
  const transaction = dataOf(await get(access, transactionsPath(access, id)));
  return transaction && transactionRecord(access, transaction, transaction.values.currency);
}

async function checkEnvironment(access: ApiAccess): Promise<void> {
  const environment = dataOf(await get(access, "/payment/ping"))?.optionalText("environment");
  if (environment === (access.mode === "live" ? "sandbox" : "production"))
    throw new ApiFailure(`The API key is for Paymentic's ${environment}, but this is a ${access.mode} source.`);
}

const wholeSecond = (time: Date, round: (seconds: number) => number): string =>
  new Date(round(time.getTime() / SECOND_MS) * SECOND_MS).toISOString().replace(".000", "");

/** The items whose ids are not in `seen` yet. It adds those ids. */
function takeUnseen(items: Fields[], seen: Set<unknown>): Fields[] {
  const unseen: Fields[] = [];
  for (const item of items) {
    if (!seen.has(item.values.id)) unseen.push(item);
    seen.add(item.values.id);
  }
  return unseen;
}

/** Whether the filter's end is included is not documented, so it asks for a little more and drops what is outside. */
async function* pagesBy(
  access: ApiAccess,
  field: "createdAt" | "paidAt",
  { from, to }: Range,
): AsyncGenerator<Fields[]> {
  const filter = `${wholeSecond(from, Math.floor)},${wholeSecond(to, Math.ceil)}`;
  const isInside = (item: Fields) => {
    const time = timeOf(item, field);
    return time === undefined || (time >= from.getTime() && time < to.getTime());
  };
  const seen = new Set<unknown>();
  for (let pass = 1; ; pass++) {
    let expected = Infinity;
    for (let page = 1, pages = 1; page <= pages; page++) {
      const query = new URLSearchParams({
        [`filter[${field}]`]: filter,
        "page[number]": `${page}`,
        "page[size]": `${PAGE_SIZE}`,
      });
      const reply = (await get(access, `${transactionsPath(access)}?${query}`)) ?? new Fields({});
      const items = readOrFail("Paymentic's list", () => {
        const pagination = reply.object("pagination");
        pages = Number(pagination.integer("totalPages"));
        expected = Math.min(expected, Number(pagination.integer("total")));
        return reply.objects("data");
      });
      if (items.length === 0) break;
      yield takeUnseen(items, seen).filter(isInside);
    }
    if (seen.size >= expected) return;
    if (pass === MAX_PASSES)
      throw new ApiFailure(`Paymentic counts ${expected} transactions, but its pages gave ${seen.size}.`);
  }
}

export const paymenticApi: ProviderApi = {
  baseUrls: { live: "https://api.paymentic.com/v1_2", test: "https://api.sandbox.paymentic.com/v1_2" },
  fields: { pointId: { label: "Point id" }, key: { label: "API key" } },
  async test(access) {
    await checkEnvironment(access);
    await get(access, `${transactionsPath(access)}?${new URLSearchParams({ "page[number]": "1", "page[size]": "1" })}`);
    return [];
  },
};

export const paymenticRecords: RecordsApi = {
  cannotCheck: [
    "Paymentic cannot list refunds. Unfinished ones that are known here are looked up by id; one whose notifications were all lost cannot be found.",
    "Paymentic's list states no currency, so it is checked only for payments that are not known here.",
    "Whether a transaction was captured is asked of each card payment and of one in a hundred others, and of all from the first that was made with autoCapture: false.",
  ],
  statesRefunds: false,
  findPayment,

  async *list(access, range, knownCurrencies) {
    await checkEnvironment(access);
    const given = new Set<unknown>();
    // Details cost a call each, so all are read only once the shop is seen to capture by a call of its own.
    let capturesLater = false;
    for (const field of ["createdAt", "paidAt"] as const)
      for await (const page of pagesBy(access, field, range)) {
        const items = takeUnseen(page, given);
        const ids = items.map((item) => readOrFail("Paymentic's list", () => item.text("id")));
        const currencies = await knownCurrencies?.(ids);
        const sample = items.find(isPaid);
        const records = [];
        for (const item of items) {
          const id = item.text("id");
          const mayBeHeld = isPaid(item) && (capturesLater || item === sample || isByCard(item));
          const currency = currencies?.get(id);
          const details = currency && !mayBeHeld ? undefined : dataOf(await get(access, transactionsPath(access, id)));
          if (details?.values.autoCapture === false) capturesLater = true;
          const whole = details && isHeld(details) ? new Fields({ ...item.values, isCaptured: false }) : item;
          records.push(transactionRecord(access, whole, currency ?? details?.values.currency));
        }
        yield records;
      }
  },

  async findRefund(access, transactionId, refundId) {
    const refund = dataOf(await get(access, transactionsPath(access, transactionId, "refunds", refundId)));
    if (!refund) return undefined;
    const at = timeOf(refund, "updatedAt") ?? access.now().getTime();
    const reading = readOrFail(`Paymentic's refund ${refundId}`, () => readRefund(transactionId, refundId, refund, at));
    return { recordId: refundId, type: "record.refund", record: refund.values, reading };
  },
};
