import { z } from "zod";
import { oneLine } from "@/lib/kernel/api/fields";

/** Postgres reads an offset such as +02:00 with the opposite sign, so only named zones pass. */
function isNamedZone(name: string): boolean {
  try {
    new Intl.DateTimeFormat("en", { timeZone: name });
    return /^(UTC|[A-Z][a-z]+(\/[\w+-]+)+)$/.test(name);
  } catch {
    return false;
  }
}

export const companyName = oneLine;
export const timeZone = z.string().max(64).refine(isNamedZone, "must be a time zone such as Europe/Warsaw or UTC");
