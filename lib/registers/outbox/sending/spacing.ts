import type { Context } from "@/lib/kernel/context";
import { SECOND_MS } from "@/lib/kernel/durations";

/** Timers end late by a millisecond or more, which is too much of any gap shorter than this. */
const SHORT_GAP_MS = 50;
const MAX_CATCH_UP_MS = 20;

/** Keeps the starts of requests apart, so that no second holds more than the rate limit. */
export class Spacing {
  /** From the start of a request until the limit allows the next. */
  inGap = false;
  private nextAt?: number;

  constructor(
    private readonly ctx: Context,
    private readonly onGapEnd: () => void,
  ) {}

  afterStart(rateLimit: number): void {
    if (SECOND_MS / rateLimit >= SHORT_GAP_MS) {
      void this.leaveGap(Math.ceil(SECOND_MS / rateLimit));
      return;
    }
    // Short gaps make up for lateness. They are longer by as much as can be made up, so the limit still holds.
    const now = performance.now();
    this.nextAt = Math.max(this.nextAt ?? now, now - MAX_CATCH_UP_MS) + (SECOND_MS + MAX_CATCH_UP_MS + 2) / rateLimit;
    if (this.nextAt > now) void this.leaveGap(Math.ceil(this.nextAt - now));
  }

  private async leaveGap(ms: number): Promise<void> {
    this.inGap = true;
    await this.ctx.pause(ms);
    this.inGap = false;
    this.onGapEnd();
  }
}
