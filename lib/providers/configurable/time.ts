import type { TIME_FORMATS } from "@/db/formats/mapping/words";
import { fromIso, fromMilliseconds, fromSeconds } from "../toolkit/times";

export type TimeFormat = (typeof TIME_FORMATS)[number];

/** Seconds read as milliseconds, or the reverse, fall outside these lengths rather than in a wrong century. */
const SECONDS = /^\d{9,10}(?:\.\d+)?$/;
const MILLISECONDS = /^\d{12,13}$/;

export const TIME_RULES: Record<TimeFormat, string> = {
  iso: "an ISO 8601 time with an offset",
  seconds: "a Unix time in seconds",
  milliseconds: "a Unix time in milliseconds",
};

/** `offset` is that of an ISO time which states none. */
export function readTime(text: string | undefined, format: TimeFormat, offset?: string): Date | undefined {
  if (text === undefined) return undefined;
  if (format === "iso") return fromIso(text) ?? (offset === undefined ? undefined : fromIso(text + offset));
  if (format === "seconds") return SECONDS.test(text) ? fromSeconds(text) : undefined;
  return MILLISECONDS.test(text) ? fromMilliseconds(Number(text)) : undefined;
}
