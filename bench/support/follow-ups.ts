import { checkForDoubles } from "@/lib/books/booking/cases/double-payments";
import { SECOND_MS } from "@/lib/kernel/durations";
import type { Duty } from "@/lib/kernel/duty";
import { searchDuties } from "@/lib/oversight/search/keep-terms";

/** The work that a booking leaves for after its commit. */
export const FOLLOW_UPS: Pick<Duty, "run" | "everyMs">[] = [
  ...searchDuties.map(({ run }) => ({ run, everyMs: SECOND_MS })),
  { run: checkForDoubles, everyMs: 2 * SECOND_MS },
];
