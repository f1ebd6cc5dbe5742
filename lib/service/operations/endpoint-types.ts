import type { Endpoint } from "@/db/schema/outbox";
import { Refusal } from "@/lib/kernel/refusal";
import { BUSINESS_TYPES } from "./message-types";

/** With the format `provider` the types are the provider's, of which there is no list. */
export function checkTypes(format: Endpoint["format"] | undefined, types: string[] = []): void {
  const index = format === "provider" ? -1 : types.findIndex((type) => !Object.hasOwn(BUSINESS_TYPES, type));
  if (index >= 0) throw new Refusal(400, `types.${index}: must be one of ${Object.keys(BUSINESS_TYPES).join(", ")}`);
}
