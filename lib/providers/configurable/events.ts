// Where one body holds several events, each is read as if the list held only it. So a path such as events[0].id
// reaches the event in hand, and other paths still reach what stands around the list.
import type { Mapping } from "@/db/formats/mapping/schema";
import { WHOLE_BODY } from "@/db/formats/mapping/syntax";
import type { Answer } from "../contract/calls";
import type { Headers } from "@/lib/kernel/http";
import { InvalidData } from "../contract/provider";
import { invalidField } from "../toolkit/fields";
import { parseExactJson } from "../toolkit/json";
import { valueAt, withValueAt } from "./paths";
import { payloadOf } from "./payload";

/** Each event is stored with the whole body, as it was signed. */
const MAX_EVENTS = 250;

export interface Message {
  headers?: Headers;
  body: Buffer;
  answer?: Answer;
}

export const readsAnswer = ({ fetch }: Mapping): boolean => fetch?.use === "supplies";

/** What the rules read. Undefined if it cannot be parsed, or is an answer that was never fetched. */
export function contentOf(mapping: Mapping, message: Message): unknown {
  if (!readsAnswer(mapping)) return payloadOf(message);
  return message.answer && parseExactJson(message.answer.body);
}

/** A payload with one event in its list, and that event. */
export interface Event {
  payload: unknown;
  own: unknown;
}

/** Gives the fault, where the list cannot be read. */
export function eventsIn({ delivery: { events } }: Mapping, payload: unknown): Event[] | InvalidData {
  if (events === undefined) return [{ payload, own: payload }];
  const list = events === WHOLE_BODY ? payload : valueAt(events, payload);
  if (!Array.isArray(list)) return invalidField(events === WHOLE_BODY ? "The body" : events, "a list of events", list);
  if (list.length > MAX_EVENTS) return new InvalidData(`The request holds more than ${MAX_EVENTS} events.`);
  return list.map((own: unknown) => ({ payload: withValueAt(events, payload, [own]), own }));
}
