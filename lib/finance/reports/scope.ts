import type { Mode } from "@/db/columns";
import { mode } from "@/lib/kernel/api/fields";
import type { Period } from "@/lib/kernel/calendar/months";

export const booksMode = mode.default("live").describe("Test and live money are never reported together.");

export interface Scope extends Period {
  mode: Mode;
}
