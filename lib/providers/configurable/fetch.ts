// A mapping's fetch by id. The request chooses only the id: the address and the key are the source's.
import type { Fetching } from "@/db/formats/mapping/fetching";
import type { Mapping } from "@/db/formats/mapping/schema";
import type { ProviderApi } from "../contract/api";
import { CallFailed, type CallResult } from "../contract/calls";
import type { Arrival } from "../contract/provider";
import { ApiFailure, type ApiAccess } from "../contract/records";
import { refusedBy, request } from "../toolkit/call";
import { parseExactJson } from "../toolkit/json";
import { holds, textAt, valueAt } from "./paths";
import { payloadOf } from "./payload";

/** It begins with no dot and holds no slash, so that it cannot lead to another path than the mapping's. */
const ID = /^[\w-][\w.:~@=+-]{0,199}$/;
const MAX_ANSWER_BYTES = 1024 * 1024;
/** No provider has it, so asking for it changes nothing and shows whether the key is accepted. */
const TRIAL_ID = "quittance-test-of-credentials";

type Request = Pick<Arrival, "headers" | "body">;

export const fetchedId = ({ id }: Fetching, arrival: Request): string | undefined => textAt(id, payloadOf(arrival));

/** Why the request is not believed. Before the answer has come, only its id can be judged. */
export function checkAgainstAnswer(
  fetch: Fetching,
  arrival: Pick<Arrival, "headers" | "body" | "answer">,
): string | undefined {
  const payload = payloadOf(arrival);
  const id = textAt(fetch.id, payload);
  if (id === undefined) return `The request has no ${fetch.id}, by which the mapping fetches it.`;
  if (!ID.test(id)) return `${fetch.id} is not an id: it is too long, or holds a character such as a slash or a space.`;
  if (!arrival.answer) return undefined;
  const answer = parseExactJson(arrival.answer.body);
  for (const { path, answer: there = path } of fetch.confirms) {
    const [stated, confirmed] = [textAt(path, payload), textAt(there, answer)];
    if (confirmed === undefined) return `The provider's record has no ${there}, which must confirm the request.`;
    if (stated !== confirmed)
      return `The provider's record does not confirm the request's ${path}: one of the two has changed since it was sent.`;
  }
  return undefined;
}

function keyHeader({ auth, header = "" }: Fetching, key: string): Record<string, string> {
  if (auth === "header") return { [header]: key };
  if (auth === "bearer") return { authorization: `Bearer ${key}` };
  return { authorization: `Basic ${Buffer.from(key.includes(":") ? key : `${key}:`).toString("base64")}` };
}

export async function fetchById(
  access: ApiAccess,
  { fetch, title = "The provider" }: Mapping,
  id: string,
): Promise<CallResult> {
  if (!fetch) throw new CallFailed("The mapping no longer fetches anything.");
  if (!access.key) throw new CallFailed("The source has no API key to fetch with. Add it on the source's page.");
  const url = access.baseUrl.replace(/\/$/, "") + fetch.path.replace("{id}", encodeURIComponent(id));
  const headers = { accept: "application/json", ...keyHeader(fetch, access.key) };
  const reply = await request(access, title, url, { headers, maxBytes: MAX_ANSWER_BYTES });
  const answer = parseExactJson(reply.body);
  const unknown = { unknown: `${title} has no record with this ${fetch.id}.` };
  if (reply.status === 404 || (fetch.unknownWhen && holds(fetch.unknownWhen, answer))) return unknown;
  if (reply.status !== 200) throw refusedBy(title, reply);
  if (answer === undefined) throw new CallFailed(`${title} answered with something that is not JSON.`);
  if (fetch.needs && valueAt(fetch.needs, answer) === undefined)
    throw new CallFailed(`${title} answered without ${fetch.needs}. Check the source's API key.`);
  return { body: reply.body, note: `${title} gave its record.` };
}

export function fetchApi(mapping: Mapping): ProviderApi | undefined {
  const { fetch } = mapping;
  if (!fetch) return undefined;
  const hint = fetch.auth === "basic" ? "Sent as a user with no password, unless you write user:password." : undefined;
  return {
    baseUrls: { live: fetch.baseUrl, test: fetch.testBaseUrl ?? fetch.baseUrl },
    fields: { key: { label: "API key", hint } },
    requiredBecause: "No request is believed until its record is fetched.",
    async test(access) {
      try {
        await fetchById(access, mapping, TRIAL_ID);
        return [];
      } catch (error) {
        throw error instanceof CallFailed ? new ApiFailure(error.message) : error;
      }
    },
  };
}
