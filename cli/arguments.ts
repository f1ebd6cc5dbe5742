import { InvalidArgumentError } from "commander";
import { z } from "zod";

/** A time must state its zone, or it would mean something else on each machine. */
export function instant(text: string): Date {
  if (z.iso.datetime({ offset: true }).safeParse(text).success) return new Date(text);
  throw new InvalidArgumentError("Give a time with its zone, such as 2027-01-31T00:00:00Z.");
}
