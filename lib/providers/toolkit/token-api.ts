// Reads an API whose calls carry a token, which a client id and its secret buy (OAuth's client credentials).
import { SECOND_MS } from "@/lib/kernel/durations";
import { errorMessage } from "@/lib/kernel/log";
import { excerpt, shortHash } from "@/lib/kernel/text";
import type { ApiAccess } from "../contract/records";
import { Fields } from "./fields";
import { isObject, parseJson } from "./json";
import type { Failure } from "./records-calls";

const TIMEOUT_MS = 30 * SECOND_MS;
/** A token is renewed this long before its end, so that it does not run out on its way. */
const MARGIN_MS = 60 * SECOND_MS;
const MAX_TOKENS = 200;

export interface TokenScheme {
  tokenPath: string;
  /** Where the client id and secret go, besides the form's `grant_type`. */
  credentials(clientId: string, secret: string): { headers?: Record<string, string>; form?: Record<string, string> };
  /** The provider's own words for a refusal. */
  errorOf(body: Fields): string | undefined;
}

/** A refusal has the body of its reply, if that was a JSON object. */
export type TokenReply = { value: unknown; bytes: Buffer } | (Failure & { body?: Fields });

const tokens = new Map<string, { token: string; until: number }>();

const tokenName = ({ baseUrl, clientId, key }: ApiAccess) => shortHash(JSON.stringify([baseUrl, clientId, key]));

async function send(access: ApiAccess, scheme: TokenScheme, path: string, request: RequestInit): Promise<TokenReply> {
  try {
    const reply = await access.fetch(access.baseUrl + path, { ...request, signal: AbortSignal.timeout(TIMEOUT_MS) });
    const bytes = Buffer.from(await reply.arrayBuffer());
    const value = parseJson(bytes);
    if (reply.ok && typeof value === "object" && value !== null) return { value, bytes };
    const body = isObject(value) ? new Fields(value) : undefined;
    const said = body && (body.optionalText("error_description") ?? scheme.errorOf(body) ?? body.optionalText("error"));
    const detail = excerpt(said ?? "a reply that is not its API's", 200).replace(/\.$/, "");
    return { status: reply.status, detail, retryAfter: reply.headers.get("retry-after"), body };
  } catch (error) {
    return { detail: errorMessage(error) };
  }
}

/** Asks for a new token, and remembers it. The answer's value has the provider's other fields, such as `scope`. */
export async function renewToken(access: ApiAccess, scheme: TokenScheme): Promise<{ value: Fields } | Failure> {
  const { headers, form } = scheme.credentials(access.clientId ?? "", access.key);
  const answer = await send(access, scheme, scheme.tokenPath, {
    method: "POST",
    headers: { ...headers, accept: "application/json", "content-type": "application/x-www-form-urlencoded" },
    body: new URLSearchParams({ grant_type: "client_credentials", ...form }).toString(),
  });
  if (!("value" in answer)) return { status: answer.status, detail: answer.detail, retryAfter: answer.retryAfter };
  const granted = new Fields(isObject(answer.value) ? answer.value : {});
  const token = granted.optionalText("access_token");
  if (!token) return { status: 200, detail: "a reply without a token" };
  if (tokens.size >= MAX_TOKENS) tokens.clear();
  const lifeMs = Number(granted.values.expires_in) * SECOND_MS || 0;
  tokens.set(tokenName(access), { token, until: access.now().getTime() + lifeMs - MARGIN_MS });
  return { value: granted };
}

/** One try at a GET. A provider may end a token early, so a remembered one that is refused is renewed once. */
export async function getWithToken(access: ApiAccess, scheme: TokenScheme, path: string): Promise<TokenReply> {
  const get = (token: string) =>
    send(access, scheme, path, { headers: { authorization: `Bearer ${token}`, accept: "application/json" } });
  const held = tokens.get(tokenName(access));
  const answer = held && held.until > access.now().getTime() ? await get(held.token) : undefined;
  if (answer && ("value" in answer || answer.status !== 401)) return answer;
  const granted = await renewToken(access, scheme);
  return "value" in granted ? get(granted.value.text("access_token")) : granted;
}
