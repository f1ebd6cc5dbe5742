/** To fall back by a little, it runs this much slower, so that no moment comes twice. */
const SLOWING = 0.1;

/** A process's clock. It is set from the database's, and runs on between settings whatever the machine's clock does. */
export class SteadyClock {
  private anchor?: { timeMs: number; at: number };
  private latestMs = 0;

  private readMs(): number {
    return this.anchor ? this.anchor.timeMs + performance.now() - this.anchor.at : Date.now();
  }

  now(): Date {
    if (!this.anchor) return new Date();
    this.latestMs = Math.max(this.latestMs, this.readMs());
    return new Date(this.latestMs);
  }

  /** Goes to the nearest time between the two, at once. */
  set(earliestMs: number, latestMs: number): void {
    const timeMs = Math.min(Math.max(this.readMs(), earliestMs), latestMs);
    this.anchor = { timeMs, at: performance.now() };
    this.latestMs = 0;
  }

  /** The same, but backwards only by slowing down. */
  approach(earliestMs: number, latestMs: number): void {
    const [timeMs, at] = [this.readMs(), performance.now()];
    const slowestMs = timeMs - SLOWING * (at - (this.anchor?.at ?? at));
    this.anchor = { timeMs: Math.max(Math.min(timeMs, latestMs), earliestMs, slowestMs), at };
  }
}
