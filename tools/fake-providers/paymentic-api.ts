import type { SimulatedTransaction } from "@/lib/providers/sampling/official";
import { simulatedApi, type ApiReply } from "./api-replies";

const MAX_PAGE_SIZE = 100;

export const paymenticError = (status: number, code: string): ApiReply => ({
  status,
  body: { errors: [{ code, message: code, docsUrl: null, details: null }] },
});

function within(time: string | null | undefined, filter: string | null): boolean {
  if (!filter) return true;
  const [from = NaN, to = NaN] = filter.split(",").map(Date.parse);
  return Date.parse(time ?? "") >= from && Date.parse(time ?? "") <= to;
}

/** Neither the list nor the details mention refunds, and the list states no currency and no capture. */
const listed = (transaction: SimulatedTransaction) => ({
  title: "An order in the sample shop",
  commission: null,
  paidAt: null,
  ...transaction,
  currency: undefined,
  autoCapture: undefined,
  isCaptured: undefined,
  refunds: undefined,
});

function listPage(transactions: SimulatedTransaction[], query: URLSearchParams): ApiReply {
  const [page, pageSize] = [Number(query.get("page[number]") ?? 1), Number(query.get("page[size]") ?? 25)];
  if (page < 1 || pageSize < 1 || pageSize > MAX_PAGE_SIZE) return paymenticError(422, "VALIDATION_ERROR");
  const rows = transactions.filter(
    ({ createdAt, paidAt }) =>
      within(createdAt, query.get("filter[createdAt]")) && within(paidAt, query.get("filter[paidAt]")),
  );
  const pagination = { page, pageSize, total: rows.length, totalPages: Math.ceil(rows.length / pageSize) };
  return { status: 200, body: { data: rows.slice((page - 1) * pageSize, page * pageSize).map(listed), pagination } };
}

/** Paymentic's ping, list, detail and refund calls, over `transactions` as they stand at each call. */
export function paymenticApi(
  transactions: SimulatedTransaction[],
  { key = "sample-key", environment = "production" } = {},
) {
  return simulatedApi(({ pathname, searchParams }, { headers }) => {
    if (headers.authorization !== `Bearer ${key}`) return paymenticError(401, "UNAUTHORIZED");
    if (pathname.endsWith("/payment/ping")) return { status: 200, body: { data: { message: "pong", environment } } };
    const route = /\/payment\/points\/\w+\/transactions(?:\/([^/]+)(?:\/refunds\/([^/]+))?)?$/.exec(pathname);
    if (!route) return paymenticError(404, "PATH_NOT_FOUND");
    const [, id, refundId] = route;
    if (!id) return listPage(transactions, searchParams);
    const transaction = transactions.find((each) => each.id === id);
    if (!transaction) return paymenticError(404, "TRANSACTION_NOT_FOUND");
    const { currency = "PLN", autoCapture = true, isCaptured = transaction.status === "PAID" } = transaction;
    if (!refundId)
      return { status: 200, body: { data: { ...listed(transaction), currency, autoCapture, isCaptured } } };
    const refund = transaction.refunds?.find((each) => each.id === refundId);
    return refund ? { status: 200, body: { data: refund } } : paymenticError(404, "REFUND_NOT_FOUND");
  });
}
