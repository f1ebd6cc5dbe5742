// Mollie's API, for a call after a delivery and for a pull.
import { excerpt } from "@/lib/kernel/text";
import { CallFailed } from "../contract/calls";
import { ApiFailure, type ApiAccess } from "../contract/records";
import { refusedBy, request, type ProviderReply } from "../toolkit/call";
import { Fields } from "../toolkit/fields";
import { isObject, parseJson, textOf } from "../toolkit/json";
import { patiently } from "../toolkit/records-calls";

const PAGE_SIZE = "250";

export const isAccessToken = (key: string): boolean => key.startsWith("access_");

type Query = Record<string, string>;

export interface Got {
  body: Buffer;
  fields: Fields;
}

export interface Client {
  access: ApiAccess;
  /** Undefined if Mollie has no such thing. */
  get(path: string, query?: Query): Promise<Got | undefined>;
}

/** An access token must name the mode, and the profile of a list. An API key must name neither. */
function send(access: ApiAccess, path: string, query: Query): Promise<ProviderReply> {
  const params = new URLSearchParams(query);
  if (isAccessToken(access.key)) {
    if (access.mode === "test") params.set("testmode", "true");
    if (/^\/(payments|refunds|chargebacks)$/.test(path)) params.set("profileId", access.pointId ?? "");
  }
  const headers = { authorization: `Bearer ${access.key}`, accept: "application/hal+json" };
  return request(access, "Mollie", `${access.baseUrl}${path}${params.size > 0 ? `?${params}` : ""}`, { headers });
}

/** Only Mollie's own 404 means that it has no such thing. A proxy's says nothing. */
function outcomeOf({ status, body }: ProviderReply): { value: Got | undefined } | { detail: string } {
  const json = parseJson(body);
  if (!isObject(json)) return { detail: "a reply that is not its API's" };
  if (status === 200) return { value: { body, fields: new Fields(json) } };
  if ((status === 404 || status === 410) && json.status === status) return { value: undefined };
  return { detail: excerpt(textOf(json.detail) ?? textOf(json.title) ?? "no cause", 200).replace(/\.$/, "") };
}

/** Asks once. Whoever makes the call tries it again. */
export const callingClient = (access: ApiAccess): Client => ({
  access,
  async get(path, query = {}) {
    const reply = await send(access, path, query);
    const outcome = outcomeOf(reply);
    if ("value" in outcome) return outcome.value;
    throw refusedBy("Mollie", reply, outcome.detail);
  },
});

/** Keeps a steady pace, and waits out passing failures and rate limits. */
export const pullingClient = (access: ApiAccess): Client => ({
  access,
  get: (path, query = {}) =>
    patiently(access, "Mollie", async () => {
      try {
        const reply = await send(access, path, query);
        return { ...outcomeOf(reply), status: reply.status, retryAfter: reply.retryAfter };
      } catch (error) {
        if (error instanceof CallFailed)
          return { detail: error.message.replace(/^Mollie (could not be reached: )?|\.$/g, "") };
        throw error;
      }
    }),
});

/** A page holds one list, under a name that follows from its path. */
export function itemsOf(page: Fields): Fields[] {
  const embedded = page.object("_embedded");
  return Object.keys(embedded.values).flatMap((name) => embedded.objects(name));
}

/** Newest first. Only the cursor of the next page's link is used, so the key is never sent to another address. */
export async function* pagesOf(client: Client, path: string): AsyncGenerator<Got> {
  const followed = new Set<string>();
  for (let from: string | undefined; ;) {
    const page = await client.get(path, { limit: PAGE_SIZE, ...(from && { from }) });
    if (!page) throw new ApiFailure(`Mollie has no list at ${path}.`);
    yield page;
    const next = page.fields.optionalObject("_links")?.optionalObject("next")?.optionalText("href");
    if (!next) return;
    from = URL.canParse(next) ? (new URL(next).searchParams.get("from") ?? undefined) : undefined;
    if (!from || followed.has(from)) throw new ApiFailure("Mollie says that there are more records, but not where.");
    followed.add(from);
  }
}
