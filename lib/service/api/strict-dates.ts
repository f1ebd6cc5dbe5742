import type { StandardHandlerOptions, StandardHandlerPlugin } from "@orpc/server/standard";
import { z } from "zod";
import { isGroup, leavesOf, valueAt } from "@/lib/kernel/api/edits";
import { Refusal } from "@/lib/kernel/refusal";
import type { Call } from "@/lib/service/operations/operation";

const STARTS_WITH_DAY = /^(\d{4})-(\d\d?)-(\d\d?)(?!\d)/;

function isRealDay(text: string): boolean {
  const [, year, month = "", day = ""] = STARTS_WITH_DAY.exec(text) ?? [];
  return z.iso.date().safeParse(`${year}-${month.padStart(2, "0")}-${day.padStart(2, "0")}`).success;
}

/** JavaScript reads 30 February as 2 March, so the text of each time is checked once coercion has shown it to be one. */
export class StrictDatesPlugin implements StandardHandlerPlugin<Call> {
  init(options: StandardHandlerOptions<Call>): void {
    const sent = new WeakMap<Call, unknown>();
    options.clientInterceptors ??= [];
    options.clientInterceptors.unshift((call) => {
      sent.set(call.context, call.input);
      return call.next();
    });
    options.clientInterceptors.push((call) => {
      for (const [path, value] of isGroup(call.input) ? leavesOf(call.input) : []) {
        const text = value instanceof Date && valueAt(sent.get(call.context), path);
        if (typeof text === "string" && !isRealDay(text))
          throw new Refusal(400, `${path.join(".")}: must be a time that exists, such as 2026-12-31T12:00:00Z`);
      }
      return call.next();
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
