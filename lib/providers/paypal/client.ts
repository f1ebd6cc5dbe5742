import { SECOND_MS } from "@/lib/kernel/durations";
import { ApiFailure, type ApiAccess } from "../contract/records";
import { Fields } from "../toolkit/fields";
import { isObject } from "../toolkit/json";
import { patiently } from "../toolkit/records-calls";
import { getWithToken, type TokenScheme } from "../toolkit/token-api";

export const PAYPAL_TOKENS: TokenScheme = {
  tokenPath: "/v1/oauth2/token",
  credentials: (clientId, secret) => ({
    headers: { authorization: `Basic ${Buffer.from(`${clientId}:${secret}`).toString("base64")}` },
  }),
  errorOf: (body) => [body.optionalText("name"), body.optionalText("message")].filter(Boolean).join(", ") || undefined,
};

export const SEARCH_FEATURE = "Transaction search";
export const DISPUTES_FEATURE = "Customer disputes";

export const lacksFeature = (feature: string): string =>
  `PayPal does not let this app use ${feature}. Turn that feature on for the app in PayPal's developer dashboard.`;

interface Expecting {
  /** Whether a refusal is an answer that the caller can use. It then gets the refusal's name. */
  accepts?: (name: string, message: string) => boolean;
  /** What the app must be allowed for this call. */
  feature?: string;
}

export function ask(access: ApiAccess, path: string, { accepts, feature }: Expecting): Promise<Fields | string> {
  return patiently<Fields | string>(access, "PayPal", async () => {
    const answer = await getWithToken(access, PAYPAL_TOKENS, path);
    if ("value" in answer) return { value: new Fields(isObject(answer.value) ? answer.value : {}) };
    if (answer.status === 403 && feature && answer.body) throw new ApiFailure(lacksFeature(feature));
    const name = answer.body?.optionalText("name");
    return name && accepts?.(name, answer.body?.optionalText("message") ?? "") ? { value: name } : answer;
  });
}

/** Undefined if PayPal has no such record. */
export async function find(access: ApiAccess, path: string, id: string, feature?: string): Promise<Fields | undefined> {
  const accepts = (name: string) => name === "RESOURCE_NOT_FOUND" || name === "INVALID_RESOURCE_ID";
  const found = await ask(access, `${path}/${encodeURIComponent(id)}`, { accepts, feature });
  return typeof found === "string" ? undefined : found;
}

export async function read(access: ApiAccess, path: string, feature: string): Promise<Fields> {
  const answer = await ask(access, path, { feature });
  if (typeof answer === "string") throw new ApiFailure(`PayPal answered ${answer}.`);
  return answer;
}

export const wholeSecond = (ms: number): string =>
  new Date(Math.floor(ms / SECOND_MS) * SECOND_MS).toISOString().replace(".000", "");
