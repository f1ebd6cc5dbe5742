import { MINUTE_MS, SECOND_MS } from "@/lib/kernel/durations";
import type { Duty } from "@/lib/kernel/duty";
import { sendDigests } from "./digest";
import { announceExceptions } from "./exception-messages";

export const teamworkDuties: Duty[] = [
  { name: "announce exceptions", everyMs: 5 * SECOND_MS, rests: {}, run: announceExceptions },
  { name: "send digests", everyMs: 5 * MINUTE_MS, run: sendDigests },
];
