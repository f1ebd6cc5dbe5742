import type { ProviderApi } from "../contract/api";
import { CallFailed, type FollowUp } from "../contract/calls";
import { ApiFailure, type ApiAccess } from "../contract/records";
import { refusedBy } from "../toolkit/call";
import { Fields } from "../toolkit/fields";
import { getWithToken, renewToken, type TokenReply, type TokenScheme } from "../toolkit/token-api";
import { idOf } from "./read";

const TOKENS: TokenScheme = {
  tokenPath: "/pl/standard/user/oauth/authorize",
  credentials: (clientId, secret) => ({ form: { client_id: clientId, client_secret: secret } }),
  errorOf(body) {
    const status = body.optionalObject("status");
    const words = [status?.optionalText("statusCode"), status?.optionalText("statusDesc")];
    return words.filter(Boolean).join(", ") || undefined;
  },
};

export const orderPath = (orderId: string, ...rest: string[]): string =>
  ["/api/v2_1/orders", ...[orderId, ...rest].map(encodeURIComponent)].join("/");

/** Each point of sale has credentials of its own. */
const pointsOf = (access: ApiAccess) =>
  [{ ...access, name: "" }, ...(access.further ?? []).map((point) => ({ ...access, ...point }))].filter(
    ({ key }) => key,
  );

/** Asks each point of sale in turn, since an order's id does not say which one has it. Undefined if none has. */
export async function getAtAnyPoint(access: ApiAccess, path: string): Promise<TokenReply | undefined> {
  const refusals: TokenReply[] = [];
  const points = pointsOf(access);
  for (const point of points) {
    const answer = await getWithToken(point, TOKENS, path);
    if ("value" in answer || !answer.body?.has("status")) return answer;
    if (answer.status === 403) refusals.push(answer);
    else if (answer.status !== 404) return answer;
  }
  return refusals.length === points.length ? refusals[0] : undefined;
}

export const payuApi: ProviderApi = {
  baseUrls: { live: "https://secure.payu.com", test: "https://secure.snd.payu.com" },
  fields: {
    clientId: { label: "Client id", hint: "The point of sale's OAuth client_id." },
    key: { label: "Client secret", hint: "Its OAuth client_secret. It is not the second key." },
  },
  async test(access) {
    for (const point of pointsOf(access)) {
      const granted = await renewToken(point, TOKENS);
      if ("value" in granted) continue;
      const answer = granted.status ? `answered ${granted.status}` : "could not be reached";
      throw new ApiFailure(`PayU ${answer}${point.name && ` for the key ${point.name}`}: ${granted.detail}.`);
    }
    return [];
  },
};

/** For a refund whose notification states no amount. */
export const fetchRefund: FollowUp = async (access, { body }) => {
  if (pointsOf(access).length === 0)
    throw new CallFailed("The source has no client id and secret with which to ask PayU for the refund.");
  const notified = Fields.ofBody(body);
  const path = orderPath(notified.text("orderId"), "refunds", idOf(notified.object("refund"), "refundId"));
  const answer = await getAtAnyPoint(access, path);
  if (!answer) return { unknown: "PayU does not know this refund." };
  if ("value" in answer) return { body: answer.bytes, note: "PayU gave the refund, with its amount." };
  const { status, detail, retryAfter = null } = answer;
  if (status === undefined) throw new CallFailed(`PayU could not be reached: ${detail}.`);
  throw refusedBy("PayU", { status, retryAfter, body: Buffer.alloc(0) }, detail);
};
