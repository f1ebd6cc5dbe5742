import { SECOND_MS } from "@/lib/kernel/durations";
import { CAP } from "./cap";

/** A request counts as at least this large, so that one allowance bounds both rows and bytes. */
const LEAST_BYTES = 4096;
const BYTES_PER_SECOND = 512 * 1024;

/**
 * How many rejections a process may store. A burst as large as the cap is stored, since a backlog comes that way.
 * A flood that goes on is only counted, so that it cannot take the disk from genuine traffic.
 */
export class Allowance {
  #bytes = CAP.bytes;
  #asOfMs = 0;

  spend(bytes: number, now: Date): boolean {
    const earned = (Math.max(now.getTime() - this.#asOfMs, 0) / SECOND_MS) * BYTES_PER_SECOND;
    this.#bytes = Math.min(this.#bytes + earned, CAP.bytes);
    this.#asOfMs = now.getTime();
    const cost = Math.max(bytes, LEAST_BYTES);
    if (cost > this.#bytes) return false;
    this.#bytes -= cost;
    return true;
  }
}
