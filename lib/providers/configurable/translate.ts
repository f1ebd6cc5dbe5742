import type { Mapping } from "@/db/formats/mapping/schema";
import { readsHeader } from "@/db/formats/mapping/syntax";
import { storableId } from "@/lib/kernel/text";
import { InvalidData, type StoredNotification, type Translation } from "../contract/provider";
import { invalidField } from "../toolkit/fields";
import { contentOf, eventsIn, readsAnswer, type Event } from "./events";
import { identifyEach } from "./identify";
import { holds, textAt, valueAt } from "./paths";
import { factsOf, requiredText } from "./rules";
import { readTime, TIME_RULES } from "./time";

const UNKNOWN_TYPE = "unknown";

/** The events of one request are processed one after another, and parsing it for each would take quadratic time. */
let lastRead: { terms: string; bytes: Buffer; events: Event[]; ids: string[] } | undefined;

function eventsOf(mapping: Mapping, stored: StoredNotification): Event[] {
  const content = contentOf(mapping, stored);
  if (content === undefined) throw new InvalidData("The body is not valid JSON.");
  const events = eventsIn(mapping, content);
  if (!Array.isArray(events)) throw events;
  return events;
}

/** The payload with this notification's own event. Undefined if the list of events is empty. */
function ownPayload(mapping: Mapping, stored: StoredNotification): unknown {
  if (readsAnswer(mapping) && !stored.answer)
    throw new InvalidData("The mapping reads a fetched record, and none was fetched for this notification.");
  if (mapping.delivery.events === undefined) return eventsOf(mapping, stored)[0]?.payload;

  const terms = JSON.stringify([mapping.delivery, mapping.fetch, stored.headers]);
  const bytes = Buffer.concat([stored.body, stored.answer?.body ?? Buffer.alloc(0)]);
  if (lastRead?.terms !== terms || !lastRead.bytes.equals(bytes)) {
    const ids = identifyEach(mapping, stored).map(({ externalId = "" }) => storableId(externalId));
    lastRead = { terms, bytes, events: eventsOf(mapping, stored), ids };
  }
  const { events, ids } = lastRead;
  // A corrected copy of a lone event may have mended the very fields that make its id.
  const own = events[events.length === 1 ? 0 : ids.indexOf(stored.externalId)];
  if (!own && events.length > 0)
    throw new InvalidData("None of the request's events has this notification's id, as the mapping now reads ids.");
  return own?.payload;
}

/** The type and the time are read afresh, so that a mended path takes effect in a replay. */
function typeOf({ delivery: { type }, rules }: Mapping, stored: StoredNotification, payload: unknown): string {
  if (type !== undefined && !readsHeader(type)) return requiredText(type, payload);
  const stated = stored.headers ? (textAt(type, payload, stored.headers) ?? UNKNOWN_TYPE) : stored.type;
  if (stated === UNKNOWN_TYPE && rules.some(({ types }) => types.length > 0))
    throw new InvalidData(`${type} was missing from the request.`);
  return stated;
}

function timeOf(
  { delivery: { time, timeFormat, timeOffset } }: Mapping,
  stored: StoredNotification,
  payload: unknown,
): Date {
  if (time === undefined || (readsHeader(time) && !stored.headers)) return stored.answer?.at ?? stored.sentAt;
  const stated = readTime(textAt(time, payload, stored.headers), timeFormat, timeOffset);
  if (!stated) throw invalidField(time, TIME_RULES[timeFormat], valueAt(time, payload, stored.headers));
  return stated;
}

function modeOf({ delivery: { testWhen } }: Mapping, payload: unknown) {
  if (!testWhen || valueAt(testWhen.path, payload) === undefined) return undefined;
  return holds(testWhen, payload) ? "test" : "live";
}

export function translateConfigured(mapping: Mapping, stored: StoredNotification): Translation {
  if (mapping.rules.length === 0)
    throw new InvalidData("The source's mapping has no rules yet. Add them, then replay this notification.");
  const payload = ownPayload(mapping, stored);
  if (payload === undefined) return { ignored: "Its list of events is empty." };
  const type = typeOf(mapping, stored, payload);
  const forType = mapping.rules.filter(({ types }) => types.length === 0 || types.includes(type));
  if (forType.length === 0) return { ignored: "No rule of the mapping reads this type of event." };
  const rules = forType.filter(({ when }) => when.every((condition) => holds(condition, payload)));
  if (rules.length === 0) {
    const paths = new Set(forType.flatMap(({ when }) => when.map(({ path }) => path)));
    throw new InvalidData(`No rule for this type of event matches its ${[...paths].join(", ")}.`);
  }

  const booking = rules.filter((rule) => rule.kind !== "ignore");
  if (booking.length < rules.length) return { ignored: "A rule of the mapping says to ignore it." };
  const at = timeOf(mapping, stored, payload).getTime();
  const read = booking
    .map((rule) => ({ rule, facts: factsOf(rule, payload, at) }))
    .filter(({ facts }) => facts.length > 0);
  const [id, otherId] = new Set(read.map(({ rule }) => requiredText(rule.paymentId, payload)));
  if (id === undefined) return { ignored: "The mapping says to ignore this status." };
  if (otherId !== undefined) throw new InvalidData("Two rules match this notification and name different payments.");
  return { payment: { id, facts: read.flatMap(({ facts }) => facts) }, mode: modeOf(mapping, payload) };
}
