import { setMaxListeners } from "node:events";
import type { Endpoint } from "@/db/schema/outbox";
import { Bell } from "@/lib/kernel/bell";
import type { Context } from "@/lib/kernel/context";
import { SECOND_MS } from "@/lib/kernel/durations";
import { errorMessage } from "@/lib/kernel/log";
import { excerpt } from "@/lib/kernel/text";
import { transportFor } from "../transports/choose";
import { noReply, type Reply, type Transport } from "../transports/transport";
import type { Lease } from "./lease";
import { afterReply, isProbed, isResting, MAX_IN_FLIGHT, rateLimitOf, slotsOf, type Standing } from "./pace";
import type { Outgoing } from "./pick";
import type { Attempt } from "./record";
import { step, type Step } from "./step";

/** An attempt is stored this soon, or sooner with a full batch. What a crash finds unstored is sent again. */
const STORE_WITHIN_MS = 50;
const FULL_BATCH = 1000;
const MIN_HELD = 4 * MAX_IN_FLIGHT;
const MAX_HELD = 4 * FULL_BATCH;
const RENEW_EVERY_MS = SECOND_MS;
/** When the process stops, requests in flight get this long. One that is cut off does not count as an attempt. */
const STOP_GRACE_MS = 5 * SECOND_MS;

/** Nobody awaits a send, so a throw would end the process, and again at each start. It is a failed attempt instead. */
async function attempt(transport: Transport, { id, body, origin }: Outgoing, signal: AbortSignal): Promise<Reply> {
  if (body === null) return noReply("Its body has outlived retention, so it cannot be sent.");
  try {
    return await transport({ id, body, origin }, signal);
  } catch (error) {
    return noReply(excerpt(errorMessage(error)));
  }
}

/** Works one endpoint under a lease, until nothing is due. Requests go on while earlier ones are being stored. */
export class Sender {
  /** The next to leave is the last, since taking from the front of a long array moves all of it. */
  private waiting: Outgoing[] = [];
  private readonly inFlight = new Set<Outgoing>();
  private unstored: Attempt[] = [];
  /** `standing` includes the attempts that are not stored yet. */
  private target?: { endpoint: Endpoint; standing: Standing; transport: Transport };
  private storeTimer?: NodeJS.Timeout;
  /** From the start of a request until the rate limit allows the next. */
  private inGap = false;
  private stopping = false;
  private readonly bell = new Bell();
  private readonly cutOff = new AbortController();

  constructor(
    private readonly ctx: Context,
    private readonly lease: Lease,
  ) {
    setMaxListeners(0, this.cutOff.signal);
  }

  async run(): Promise<void> {
    try {
      while (await this.takeStep()) await this.bell.sleep(RENEW_EVERY_MS);
    } finally {
      this.waiting = [];
      this.cutOff.abort();
      clearTimeout(this.storeTimer);
    }
  }

  /** There may be new messages. */
  nudge(): void {
    if (this.waiting.at(-1)?.background ?? true) this.bell.ring();
  }

  stop(): void {
    this.stopping = true;
    this.waiting = [];
    setTimeout(() => this.cutOff.abort(), STOP_GRACE_MS).unref();
    this.bell.ring();
  }

  private async takeStep(): Promise<boolean> {
    const attempts = this.unstored;
    this.unstored = [];
    clearTimeout(this.storeTimer);
    const held = [...this.inFlight, ...this.waiting];
    // Reads ahead as far as the endpoint's pace warrants, so that a slow one's retries do not queue behind old picks.
    const wanted = this.stopping ? 0 : Math.min(MIN_HELD + 4 * attempts.length, MAX_HELD) - held.length;
    const inGap = this.inGap;
    const next = await step(this.ctx, this.lease, { attempts, held, inFlight: this.inFlight.size, wanted, inGap });
    if (!next?.endpoint.leaseUntil) return false;
    this.accept(next);
    return true;
  }

  private accept({ endpoint, maySend, outgoing, lookAgain }: Step): void {
    const now = this.ctx.now();
    const standing = this.unstored.reduce<Standing>((before, { reply }) => afterReply(before, reply, now), endpoint);
    const turnedStrict = endpoint.strictOrder && !this.target?.endpoint.strictOrder;
    this.target = { endpoint, standing, transport: transportFor(this.ctx, endpoint) };
    if (!maySend || turnedStrict) this.waiting = [];
    if (!this.stopping) this.waiting = [...outgoing.toReversed(), ...this.waiting];
    this.waiting.sort((a, b) => Number(b.background) - Number(a.background));
    this.launch();
    if (lookAgain && this.waiting.length === 0) this.bell.ring();
  }

  private launch(): void {
    if (!this.target) return;
    const { endpoint, standing, transport } = this.target;
    const now = this.ctx.now();
    // A process that was frozen must learn whether it still has the lease before it sends anything.
    const leaseRanOut = (endpoint.leaseUntil ?? now) <= now;
    if (leaseRanOut || isResting(standing, now)) this.waiting = [];
    const slots = isProbed(standing) ? 1 : slotsOf(endpoint);
    const rateLimit = rateLimitOf(endpoint);
    while (this.inFlight.size < slots && !this.inGap) {
      const message = this.waiting.pop();
      if (!message) break;
      void this.send(message, transport, now);
      if (rateLimit) void this.leaveGap(Math.ceil(SECOND_MS / rateLimit));
    }
    if (this.inFlight.size === 0 && !this.inGap) this.bell.ring();
  }

  private async leaveGap(ms: number): Promise<void> {
    this.inGap = true;
    await this.ctx.pause(ms);
    this.inGap = false;
    this.launch();
  }

  private async send(message: Outgoing, transport: Transport, at: Date): Promise<void> {
    this.inFlight.add(message);
    const started = performance.now();
    const reply = await attempt(transport, message, this.cutOff.signal);
    this.inFlight.delete(message);
    if (this.target && !this.cutOff.signal.aborted) {
      this.target.standing = afterReply(this.target.standing, reply, this.ctx.now());
      this.unstored.push({ message, at, reply, durationMs: Math.round(performance.now() - started) });
      if (this.unstored.length === 1) this.storeTimer = setTimeout(this.bell.ring, STORE_WITHIN_MS);
      if (this.unstored.length === FULL_BATCH) this.bell.ring();
    }
    this.launch();
  }
}
