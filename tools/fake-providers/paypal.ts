// PayPal's tokens, certificate, look-ups, transaction search, disputes and balances, as its documents describe them.
import type { IncomingMessage } from "node:http";
import { toDecimal, toMicros } from "@/db/micros";
import { DAY_MS, HOUR_MS } from "@/lib/kernel/durations";
import { sampleCertificate } from "@/lib/providers/paypal/sample-certificate";
import { randomHex, type SimulatedNotification } from "@/lib/providers/sampling/notification";
import type { SimulatedObject } from "@/lib/providers/sampling/official";
import { simulatedApi, type ApiReply } from "./api-replies";
import { rateLimit, tokenDesk } from "./tokens";

const TOKEN_SECONDS = 32_400;
const SCOPES = { search: "reporting/search/read", disputes: "disputes/read-seller" };
const CERTIFICATES = "/v1/notifications/certs/";
const RECORDS = /^\/(?:v2\/payments\/(capture|refund)s|v1\/customer\/(dispute)s)\/([^/]+)$/;

type Money = { currency_code: string; value: string };
interface Row {
  transaction_info: {
    transaction_id: string;
    transaction_initiation_date: string;
    transaction_amount: Money;
    fee_amount?: Money;
  };
}
type Dispute = { dispute_id: string; create_time: Date; update_time: Date };

const refusal = (status: number, name: string, message = name): ApiReply => ({
  status,
  body: { name, message, debug_id: randomHex(13) },
});
const ok = (body: unknown): ApiReply => ({ status: 200, body });
const timeOf = ({ transaction_info }: Row) => Date.parse(transaction_info.transaction_initiation_date);

export function paypalAccount({ now }: { now: () => Date }) {
  const objects: SimulatedObject[] = [];
  const credentials = { clientId: `A${randomHex(40)}`, key: `E${randomHex(40)}` };
  const certificatePath = `${CERTIFICATES}CERT-${randomHex(8)}-${randomHex(8)}`;
  const tokens = tokenDesk(now, TOKEN_SECONDS);
  /** A test may change these. */
  const terms = {
    lagMs: 3 * HOUR_MS,
    maxRows: 10_000,
    maxPageSize: 500,
    callsPerMinute: 600,
    features: ["search", "disputes"],
  };
  const waitSeconds = rateLimit(now, () => terms.callsPerMinute);

  const all = <T>(kind: string) => [
    ...new Map(
      objects.filter(({ object }) => object === `paypal.${kind}`).map(({ id, resource }) => [id, resource as T]),
    ),
  ];
  const refreshedAt = () => now().getTime() - terms.lagMs;
  const rowsUntil = (time: number) =>
    all<Row>("row").flatMap(([, row]) => (timeOf(row) <= Math.min(time, refreshedAt()) ? row : []));

  function grant({ headers }: IncomingMessage, body: string): ApiReply {
    const expected = Buffer.from(`${credentials.clientId}:${credentials.key}`).toString("base64");
    if (headers.authorization !== `Basic ${expected}`)
      return { status: 401, body: { error: "invalid_client", error_description: "Client Authentication failed" } };
    if (new URLSearchParams(body).get("grant_type") !== "client_credentials")
      return { status: 400, body: { error: "unsupported_grant_type" } };
    const granted = Object.entries(SCOPES).filter(([feature]) => terms.features.includes(feature));
    const scope = granted.map(([, name]) => `https://uri.paypal.com/services/${name}`).join(" ");
    return ok({ ...tokens.issue(credentials.clientId), scope });
  }

  function search(query: URLSearchParams): ApiReply {
    const [from = NaN, to = NaN] = ["start_date", "end_date"].map((name) => Date.parse(query.get(name) ?? ""));
    const [page, asked] = [Number(query.get("page") ?? 1), Number(query.get("page_size") ?? 100)];
    if (!(to >= from && to - from <= 31 * DAY_MS && page >= 1 && asked <= 500)) return refusal(400, "INVALID_REQUEST");
    if (from > refreshedAt()) return refusal(404, "INVALID_REQUEST", "Data for the given start date is not available.");
    const id = query.get("transaction_id");
    const rows = rowsUntil(to).filter(
      (row) => timeOf(row) >= from && (!id || row.transaction_info.transaction_id === id),
    );
    if (rows.length > terms.maxRows) return refusal(400, "RESULTSET_TOO_LARGE");
    const size = Math.min(asked, terms.maxPageSize);
    return ok({
      transaction_details: rows.slice((page - 1) * size, page * size),
      start_date: new Date(from),
      end_date: new Date(Math.min(to, refreshedAt())),
      last_refreshed_datetime: new Date(refreshedAt()),
      page,
      total_items: rows.length,
      total_pages: Math.ceil(rows.length / size),
    });
  }

  function closingBalance(at: Date): Record<string, string> {
    const sums = new Map<string, bigint>();
    for (const [, row] of all<Row>("row")) {
      const { transaction_amount: gross, fee_amount: fee } = row.transaction_info;
      const net = timeOf(row) < at.getTime() ? toMicros(gross.value) + toMicros(fee?.value ?? "0") : 0n;
      sums.set(gross.currency_code, (sums.get(gross.currency_code) ?? 0n) + net);
    }
    return Object.fromEntries([...sums].map(([currency, sum]) => [currency, toDecimal(sum, 2)]));
  }

  function balances(query: URLSearchParams): ApiReply {
    const asOf = Math.min(Date.parse(query.get("as_of_time") ?? now().toISOString()), refreshedAt());
    const listed = Object.entries(closingBalance(new Date(asOf + 1))).map(([currency, value]) => {
      const money = { currency_code: currency, value };
      return { currency, total_balance: money, available_balance: money };
    });
    return ok({ balances: listed, last_refresh_time: new Date(refreshedAt()) });
  }

  /** The list has only summaries, which name no payment and no outcome. */
  function disputes({ searchParams: query, pathname }: URL): ApiReply {
    const since = Date.parse(query.get("update_time_after") ?? "");
    const [first, asked] = [Number(query.get("next_page_token") ?? 0), Number(query.get("page_size") ?? 10)];
    if (since < now().getTime() - 180 * DAY_MS || asked > 50) return refusal(400, "VALIDATION_ERROR");
    const changed = all<Dispute>("dispute").filter(([, { update_time }]) => !(update_time.getTime() < since));
    const next = first + Math.min(asked, terms.maxPageSize);
    return ok({
      items: changed
        .slice(first, next)
        .map(([, { dispute_id, create_time, update_time }]) => ({ dispute_id, create_time, update_time })),
      links:
        next < changed.length ? [{ rel: "next", href: `http://127.0.0.1${pathname}?next_page_token=${next}` }] : [],
    });
  }

  const api = simulatedApi((url, request, body) => {
    const { pathname, searchParams } = url;
    if (pathname === certificatePath)
      return { ...ok(sampleCertificate()), headers: { "content-type": "application/x-pem-file" } };
    if (pathname.startsWith(CERTIFICATES)) return refusal(404, "RESOURCE_NOT_FOUND");
    const wait = waitSeconds();
    if (wait)
      return { ...refusal(429, "RATE_LIMIT_REACHED", "Too many requests."), headers: { "retry-after": String(wait) } };
    if (pathname === "/v1/oauth2/token" && request.method === "POST") return grant(request, body);
    if (!tokens.holderOf(request))
      return {
        status: 401,
        body: { error: "invalid_token", error_description: "Token signature verification failed" },
      };
    const feature = pathname.includes("/reporting/")
      ? "search"
      : pathname.includes("/disputes")
        ? "disputes"
        : undefined;
    if (feature && !terms.features.includes(feature)) return refusal(403, "NOT_AUTHORIZED");
    if (pathname === "/v1/reporting/transactions") return search(searchParams);
    if (pathname === "/v1/reporting/balances") return balances(searchParams);
    if (pathname === "/v1/customer/disputes") return disputes(url);
    const [, payment, dispute, id = ""] = RECORDS.exec(pathname) ?? [];
    const record = new Map(all(payment ?? dispute ?? "")).get(id);
    return record
      ? ok(record)
      : refusal(404, pathname.startsWith("/v2") ? "RESOURCE_NOT_FOUND" : "INVALID_RESOURCE_ID");
  });

  /** The certificate's address is not signed, so a sample can be given this fake's. */
  function readdress(notification: SimulatedNotification, baseUrl: string): SimulatedNotification {
    return (secret, at) => {
      const { headers, body } = notification(secret, at);
      return { headers: { ...headers, "paypal-cert-url": baseUrl + certificatePath }, body };
    };
  }

  return Object.assign(api, { objects, credentials, terms, closingBalance, readdress, revokeTokens: tokens.revokeAll });
}
