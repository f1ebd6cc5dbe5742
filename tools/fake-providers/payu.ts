// PayU's tokens, its look-ups of orders and refunds, and its statement. It can list nothing, and states no rate limit.
import Papa from "papaparse";
import { toDecimal, toMicros } from "@/db/micros";
import { randomHex } from "@/lib/providers/sampling/notification";
import type { SettlementRow, SimulatedObject } from "@/lib/providers/sampling/official";
import { fromHundredths } from "@/lib/providers/sampling/plot";
import { simulatedApi, type ApiReply } from "./api-replies";
import { balanceOf } from "./statements";
import { tokenDesk } from "./tokens";

const TOKEN_SECONDS = 43_199;
const ORDERS = /^\/api\/v2_1\/orders\/([^/]+)(\/refunds)?(?:\/([^/]+))?$/;

const refusal = (status: number, statusCode: string): ApiReply => ({ status, body: { status: { statusCode } } });
const ok = (body: unknown): ApiReply => ({ status: 200, body });

export function payuAccount({ now }: { now: () => Date }) {
  /** The last under an id is how it stands. An order with a `clientId` belongs to that point of sale. */
  const objects: SimulatedObject[] = [];
  const credentials = { clientId: "145227", key: randomHex(32) };
  const secrets = new Map([[credentials.clientId, credentials.key]]);
  const tokens = tokenDesk(now, TOKEN_SECONDS);

  function grant(form: URLSearchParams): ApiReply {
    const clientId = form.get("client_id") ?? "";
    if (form.get("grant_type") === "client_credentials" && secrets.get(clientId) === form.get("client_secret"))
      return ok({ ...tokens.issue(clientId), grant_type: "client_credentials" });
    return { status: 401, body: { error: "invalid_client", error_description: "Bad client credentials" } };
  }

  const api = simulatedApi(({ pathname }, request, body) => {
    if (pathname === "/pl/standard/user/oauth/authorize" && request.method === "POST")
      return grant(new URLSearchParams(body));
    const holder = tokens.holderOf(request);
    if (!holder) return refusal(401, "UNAUTHORIZED");
    const [, orderId, refunds, refundId] = ORDERS.exec(pathname) ?? [];
    const held = objects.findLast(({ object, id }) => object === "payu.order" && id === orderId);
    if (!held || (held.clientId ?? credentials.clientId) !== holder) return refusal(404, "DATA_NOT_FOUND");
    if (!refunds) return ok({ orders: [held.order], properties: held.properties, status: { statusCode: "SUCCESS" } });
    const own = objects.filter((one) => one.object === "payu.refund" && one.orderId === orderId);
    const byId = new Map(own.map(({ id, refund }) => [id, refund]));
    if (!refundId) return ok([...byId.values()]);
    return byId.has(refundId) ? ok(byId.get(refundId)) : refusal(404, "DATA_NOT_FOUND");
  });

  function addPointOfSale(clientId: string) {
    const key = randomHex(32);
    secrets.set(clientId, key);
    return { clientId, key };
  }

  const rowsBefore = (time: Date) =>
    objects
      .flatMap(({ object, row }) => (object === "payu.row" ? (row as SettlementRow) : []))
      .filter(({ at }) => at < time);

  const statement = ({ from, to }: { from: Date; to: Date }) =>
    Papa.unparse({
      fields: ["Date", "Trans ID", "Amount", "Currency", "Type of operation", "Order ID"],
      data: rowsBefore(to)
        .filter(({ at }) => at >= from)
        .map(({ at, id, gross, currency, type, reference }) => [
          at.toISOString().slice(0, 10),
          id,
          toDecimal(toMicros(fromHundredths(gross)), 2).replace(".", ","),
          currency,
          type,
          reference,
        ]),
    });

  const closingBalance = (at: Date) =>
    balanceOf(rowsBefore(at).map(({ currency, gross }) => ({ currency, amount: gross })));

  return Object.assign(api, {
    objects,
    credentials,
    statement,
    closingBalance,
    addPointOfSale,
    revokeTokens: tokens.revokeAll,
  });
}
