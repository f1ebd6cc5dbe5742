import type { Mapping } from "@/db/formats/mapping/schema";
import { groupBy } from "@/lib/kernel/grouping";
import { shortHash } from "@/lib/kernel/text";
import type { Identity } from "../contract/provider";
import { standardHeaders } from "../standard/signature";
import { canonical } from "../toolkit/json";
import { contentOf, eventsIn, readsAnswer, type Event, type Message } from "./events";
import { removeAt, textAt } from "./paths";
import { payloadOf } from "./payload";
import { readTime } from "./time";

/** Escaped, so that ("a:b", "c") and ("a", "b:c") stay apart. */
const joined = (parts: string[]) =>
  parts.length === 1 ? parts[0] : parts.map((part) => part.replace(/[\\:]/g, "\\$&")).join(":");

function statedId({ delivery }: Mapping, payload: unknown, { headers }: Message): string | undefined {
  const parts = delivery.id.map((path) => textAt(path, payload, headers));
  return parts.length > 0 && parts.every((part) => part !== undefined) ? joined(parts) : undefined;
}

function identifyEvent(mapping: Mapping, { payload, own }: Event, message: Message, request: unknown): Identity {
  const { verify, delivery } = mapping;
  const { headers = {}, body } = message;
  const type = textAt(delivery.type, payload, headers);
  const sentAt = readTime(textAt(delivery.time, payload, headers), delivery.timeFormat, delivery.timeOffset);
  const standardId = verify.method === "standard" ? standardHeaders(headers).id : undefined;
  const stated = statedId(mapping, readsAnswer(mapping) ? request : payload, message);
  for (const path of delivery.volatile) removeAt(path, payload);
  const content = own === undefined ? body : canonical(own);

  // The type may come from a header, and then tells apart messages whose bodies are the same.
  const digest = shortHash(`${type}:${shortHash(content)}`);
  // One request may bring another answer each time it is fetched for, and each is news.
  if (readsAnswer(mapping) && message.answer)
    return { externalId: `${stated ?? "content"}:${digest}`, type, sentAt, content };
  const isWhole = delivery.events === undefined;
  return { externalId: stated ?? (isWhole ? standardId : undefined) ?? `content:${digest}`, type, sentAt, content };
}

/** One for each event, in their order. A list that is empty or cannot be read gives one for the whole. */
export function identifyEach(mapping: Mapping, message: Message): Identity[] {
  const payload = contentOf(mapping, message);
  const request = readsAnswer(mapping) ? payloadOf(message) : undefined;
  const events = eventsIn(mapping, payload);
  const readable = Array.isArray(events) && events.length > 0 ? events : [{ payload, own: payload }];
  const identities = readable.map((event) => identifyEvent(mapping, event, message, request));
  // Two events of one request are no repeats of each other unless they are alike, whatever the mapping takes for an id.
  const contents = groupBy(identities, ({ externalId }) => externalId);
  return identities.map((identity) => {
    const isShared = contents.get(identity.externalId)?.some(({ content }) => content !== identity.content);
    return isShared ? { ...identity, externalId: `${identity.externalId}:${shortHash(identity.content)}` } : identity;
  });
}

export const identifyConfigured = (mapping: Mapping, message: Message): Identity[] => [
  ...new Map(identifyEach(mapping, message).map((identity) => [identity.externalId, identity])).values(),
];
