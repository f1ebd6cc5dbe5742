import { MINUTE_MS } from "@/lib/kernel/durations";
import type { Duty } from "@/lib/kernel/duty";
import { removeSilentListeners } from "./listeners";

export const listenerDuties: Duty[] = [
  { name: "remove silent listeners", everyMs: MINUTE_MS, rests: {}, run: removeSilentListeners },
];
