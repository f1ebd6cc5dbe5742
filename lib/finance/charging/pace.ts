// How many top-ups are worked on at once at one processor: as many as it, and our own database, keep up with.
import { SECOND_MS } from "@/lib/kernel/durations";

export const FIRST_IN_FLIGHT = 8;
const MAX_IN_FLIGHT = 64;
/** Rate limits are counted by the second, so refusals within one are the same news. */
const SLOW_DOWN_EVERY_MS = SECOND_MS;
const SLOW_DOWN_TO = 0.7;
/** However few are in flight, quick refusals must not become a tight loop. */
const REST_MS = SECOND_MS / 4;

export class Pace {
  private inFlight = 0;
  private limit = FIRST_IN_FLIGHT;
  private slowedAt?: number;
  private restUntil = 0;

  restLeftMs(): number {
    return Math.max(0, this.restUntil - performance.now());
  }

  room(): number {
    return this.restLeftMs() > 0 ? 0 : Math.max(0, Math.floor(this.limit) - this.inFlight);
  }

  begin(): void {
    this.inFlight++;
  }

  /**
   * The limit doubles with each round until the processor first objects, and then rises by one. While work queues for
   * the database, more in flight would only make each slower, the urgent ones too.
   */
  end({ wasRateLimited = false, isQueueing = false }): void {
    const now = performance.now();
    if (isQueueing && this.limit > FIRST_IN_FLIGHT) this.limit--;
    if (!wasRateLimited) {
      // A trickle says nothing about what the processor would take.
      if (!isQueueing && 2 * this.inFlight >= this.limit)
        this.limit = Math.min(this.limit + (this.slowedAt === undefined ? 1 : 1 / this.limit), MAX_IN_FLIGHT);
    } else {
      this.restUntil = now + REST_MS;
      if (this.slowedAt === undefined || now - this.slowedAt >= SLOW_DOWN_EVERY_MS) {
        this.limit = Math.max(1, this.limit * SLOW_DOWN_TO);
        this.slowedAt = now;
      }
    }
    this.inFlight--;
  }
}
