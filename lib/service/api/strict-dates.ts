import type { StandardHandlerOptions, StandardHandlerPlugin } from "@orpc/server/standard";
import { z } from "zod";
import { isGroup, valueAt } from "@/lib/kernel/api/edits";
import { Refusal } from "@/lib/kernel/refusal";
import type { Call } from "@/lib/service/operations/operation";

const MAX_DEPTH = 3;
const STARTS_WITH_DAY = /^(\d{4})-(\d\d?)-(\d\d?)(?!\d)/;

function isRealDay(text: string): boolean {
  const [, year, month = "", day = ""] = STARTS_WITH_DAY.exec(text) ?? [];
  return z.iso.date().safeParse(`${year}-${month.padStart(2, "0")}-${day.padStart(2, "0")}`).success;
}

const WITH_OFFSET = z.iso.datetime({ offset: true });

/** Coercion takes no time with a third hyphen. So it is shown the same time in UTC, and mere text is put back after. */
const isWestOfUtc = (value: unknown): value is string =>
  typeof value === "string" && value.at(-6) === "-" && WITH_OFFSET.safeParse(value).success;

/** Lists, and what is nested deeper than any time, are left as they are. */
function mapValues(input: unknown, change: (value: unknown, path: string[]) => unknown, path: string[] = []): unknown {
  if (!isGroup(input) || input instanceof Blob || path.length === MAX_DEPTH) return change(input, path);
  return Object.fromEntries(
    Object.entries(input).map(([name, value]) => [name, mapValues(value, change, [...path, name])]),
  );
}

/** JavaScript reads 30 February as 2 March, so the text of each time is checked once coercion has shown it to be one. */
export class StrictDatesPlugin implements StandardHandlerPlugin<Call> {
  init(options: StandardHandlerOptions<Call>): void {
    const sent = new WeakMap<Call, unknown>();
    options.clientInterceptors ??= [];
    options.clientInterceptors.unshift((call) => {
      sent.set(call.context, call.input);
      return call.next({
        ...call,
        input: mapValues(call.input, (value) => (isWestOfUtc(value) ? new Date(value).toISOString() : value)),
      });
    });
    options.clientInterceptors.push((call) => {
      const input = mapValues(call.input, (value, path) => {
        const text = valueAt(sent.get(call.context), path);
        if (typeof text !== "string") return value;
        if (!(value instanceof Date)) return isWestOfUtc(text) ? text : value;
        if (isRealDay(text)) return value;
        throw new Refusal(400, `${path.join(".")}: must be a time that exists, such as 2026-12-31T12:00:00Z`);
      });
      return call.next({ ...call, input });
    });
  }
}

const isDayOrMonth = (value: unknown): value is string => typeof value === "string" && /^\d{4}-\d\d/.test(value);

/** Every range in the API is a `from` and a `to`, at the top of the input or in a filter. */
export function refuseReversedRange(input: unknown, parent = ""): void {
  if (!isGroup(input)) return;
  const { from, to, filter } = input;
  const isReversed =
    (from instanceof Date && to instanceof Date && to < from) || (isDayOrMonth(from) && isDayOrMonth(to) && to < from);
  if (isReversed) throw new Refusal(400, `${parent}to: must not be before the start of the range`);
  refuseReversedRange(filter, `${parent}filter.`);
}
