// Przelewy24's API. It signs with code of its own, and refuses a second `verify`, the worst that one might do.
import { hash } from "node:crypto";
import { SAMPLE_POS } from "@/lib/providers/przelewy24/samples";
import type { SimulatedObject } from "@/lib/providers/sampling/official";
import { simulatedApi, type ApiReply } from "./api-replies";
import { balanceOf } from "./statements";

const KEY = "sample-report-key";
const MAX_DAYS = 31;

export const przelewy24Error = (code: number, error: string): ApiReply => ({ status: code, body: { error, code } });
const ok = (data: unknown, more = {}): ApiReply => ({ status: 200, body: { data, responseCode: 0, ...more } });

const WARSAW = new Intl.DateTimeFormat("sv-SE", { timeZone: "Europe/Warsaw", dateStyle: "short", timeStyle: "medium" });
const local = (ms: unknown) => (typeof ms === "number" ? WARSAW.format(ms) : "");
const digits = (ms: unknown, count: number) => local(ms).replace(/\D/g, "").slice(0, count);
const dayMs = (day: string) => Date.parse(day.replace(/^(\d{4})(\d\d)(\d\d)$/, "$1-$2-$3"));

function historyRow(object: SimulatedObject) {
  const { object: type, id, amount, currency, status, created, sessionId, clientEmail, clientName, fee = 0 } = object;
  const times = { dateIn: local(created), dateOut: local(created) };
  const details = {
    transaction: {
      ordrId: Number(id),
      sessionId,
      status,
      fee,
      settledAmount: Number(amount) - Number(fee),
      date: local(created),
      dateOfVerification: local(object.verified),
      clientEmail,
      clientName,
    },
    refund: { refundId: Number(id), orderId: Number(object.orderId), requestId: object.requestId, status, ...times },
    batch: { batchId: Number(id), charge: object.charge ?? 0, ...times },
  }[type];
  return { type, amount, currency, details };
}

export function przelewy24Account({ secret, now }: { secret: string; now: () => Date }) {
  const objects: SimulatedObject[] = [];
  const controls = { hasHistory: true, pageSize: 100, furtherPoints: new Map<string, string>() };
  const bySession = (sessionId: unknown) =>
    objects.findLast((one) => one.object === "transaction" && one.sessionId === sessionId);

  function verify(body: string): ApiReply {
    const { posId, sessionId, orderId, amount, currency, sign } = JSON.parse(body) as Record<string, unknown>;
    if (sign !== hash("sha384", JSON.stringify({ sessionId, orderId, amount, currency, crc: secret })))
      return przelewy24Error(400, "Incorrect sign");
    const transaction = objects.find((one) => one.object === "transaction" && Number(one.id) === orderId);
    const isSame =
      transaction?.sessionId === sessionId && transaction?.amount === amount && posId === Number(SAMPLE_POS);
    if (!isSame || transaction?.status !== 1) return przelewy24Error(400, "Error call 2");
    Object.assign(transaction, { status: 2, verified: now().getTime() });
    return ok({ status: "success" });
  }

  function lookUp(sessionId: string): ApiReply {
    const transaction = bySession(sessionId);
    if (!transaction || transaction.status === 0) return przelewy24Error(404, "Transaction not found");
    const { id, status, amount, currency, created, clientEmail, clientName, fee = 0 } = transaction;
    const dates = { date: digits(created, 12), dateOfTransaction: digits(created, 12) };
    return ok({
      orderId: Number(id),
      sessionId,
      status,
      amount,
      currency,
      ...dates,
      clientEmail,
      clientName,
      fee: String(Number(fee)),
    });
  }

  /** An object with `listedAt` is in that point of sale's history alone. */
  function history(query: URLSearchParams, point: string): ApiReply {
    const [from, to] = [query.get("dateFrom") ?? "", query.get("dateTo") ?? ""];
    const days = (dayMs(to) - dayMs(from)) / 86_400_000 + 1;
    if (!(days >= 1 && days <= MAX_DAYS)) return przelewy24Error(400, "Invalid data provided");
    const rows = objects.filter(
      ({ created, listedAt = point }) => listedAt === point && digits(created, 8) >= from && digits(created, 8) <= to,
    );
    const start = Number(query.get("token") ?? 0);
    const data = rows.slice(start, start + controls.pageSize).map(historyRow);
    const pageCount = Math.ceil(rows.length / controls.pageSize);
    const token = start + controls.pageSize < rows.length ? String(start + controls.pageSize) : "";
    return ok(data, { token, pageInformation: { recordsOnPage: data.length, recordsAll: rows.length, pageCount } });
  }

  const api = simulatedApi(({ pathname, searchParams }, { headers, method }, body) => {
    const keys = [[SAMPLE_POS, KEY], ...controls.furtherPoints];
    const [point] = keys.find((pair) => headers.authorization === `Basic ${btoa(pair.join(":"))}`) ?? [];
    if (!point) return przelewy24Error(401, "Incorrect authentication");
    const path = pathname.replace(/^\/api\/v1/, "");
    if (path === "/testAccess") return ok(true);
    if (path === "/transaction/verify" && method === "PUT") return verify(body);
    const [, sessionId] = /^\/transaction\/by\/sessionId\/(.+)$/.exec(path) ?? [];
    if (sessionId) return lookUp(decodeURIComponent(sessionId));
    if (path.startsWith("/report/") && !controls.hasHistory) return przelewy24Error(401, "Incorrect authentication");
    if (path === "/report/history") return history(searchParams, point);
    if (path !== "/report/batch/details") return przelewy24Error(404, "Not found");
    const carried = (type: string) =>
      objects.filter((one) => one.object === type && one.batchId === searchParams.get("batch")).map(historyRow);
    return ok({ transactions: carried("transaction"), refunds: carried("refund") });
  });

  function closingBalance(at: Date) {
    const moves = objects.filter(({ created = 0 }) => created < at.getTime());
    return balanceOf(
      moves.map(({ object, currency, amount, fee = 0 }) => ({
        currency: String(currency),
        amount: object === "transaction" ? Number(amount) - Number(fee) : -Number(amount),
      })),
    );
  }

  const credentials = { key: KEY, pointId: SAMPLE_POS };
  return {
    api,
    controls,
    objects,
    listener: api.listener,
    credentials,
    closingBalance,
    settings: { history: "enabled" },
  };
}
