import type { Headers } from "@/lib/kernel/http";
import { parseExactJson } from "../toolkit/json";

const FORM_TYPE = /^application\/x-www-form-urlencoded\b/i;

/** What paths are read from: JSON, or a form's fields. Undefined if it is neither. */
export function payloadOf({ headers, body }: { headers?: Headers; body: Buffer }): unknown {
  const form = FORM_TYPE.test(headers?.["content-type"] ?? "") ? body.toString() : undefined;
  // curl calls whatever it posts a form, JSON included.
  if (form === undefined || /^\s*[{[]/.test(form)) return parseExactJson(body);
  return Object.fromEntries(new URLSearchParams(form));
}
