import { ORPCError } from "@orpc/client";

/** The HTTP status of a refusal; undefined when no answer came. */
export function statusOf(error: unknown) {
  return error instanceof ORPCError ? error.status : undefined;
}

/** The API words invalid input as "field: fault; field: fault". */
export function fieldErrors(error: Error | null): Record<string, string> {
  const faults = error?.message.matchAll(/(?:^|; )([\w.]+): ([^;]+)/g) ?? [];
  return Object.fromEntries(Array.from(faults, ([, field = "", fault = ""]) => [field, fault]));
}
