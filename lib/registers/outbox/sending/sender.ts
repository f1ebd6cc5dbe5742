import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { Endpoint } from "@/db/schema/outbox";
import { Bell } from "@/lib/kernel/bell";
import type { Context } from "@/lib/kernel/context";
import { SECOND_MS } from "@/lib/kernel/durations";
import { errorMessage } from "@/lib/kernel/log";
import { excerpt } from "@/lib/kernel/text";
import { allowedPerSecond } from "../burst";
import { transportFor } from "../transports/choose";
import { noReply, type Reply, type Transport } from "../transports/transport";
import { LEASE_MS, type Lease } from "./lease";
import { afterReply, isProbed, isResting, rateLimitOf, slotsOf, type Standing } from "./pace";
import type { Outgoing } from "./pick";
import type { Attempt } from "./record";
import { Spacing } from "./spacing";
import { step, type Step } from "./step";

/** An attempt is stored this soon, or sooner with a full batch. What a crash finds unstored is sent again. */
const STORE_WITHIN_MS = 50;
const FULL_BATCH = 1000;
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
  /** What the step that is under way picks would follow messages that have been put back since it began. */
  private hasPutBack = false;
  /** The subjects of attempts that are not committed yet. */
  private readonly unsettled = new Set<string>();
  private stepBegunAt?: number;
  private readonly spacing: Spacing;
  private stopping = false;
  private readonly bell = new Bell();
  private readonly cutOff = new AbortController();

  constructor(
    private readonly ctx: Context,
    private readonly lease: Lease,
  ) {
    this.spacing = new Spacing(ctx, () => this.launch());
    setMaxListeners(0, this.cutOff.signal);
  }

  async run(): Promise<void> {
    try {
      for (;;) {
        const allowed = allowedPerSecond(this.ctx);
        const next = await this.takeStep(allowed);
        if (!next?.endpoint.leaseUntil) return;
        this.accept(next);
        const restMs = (SECOND_MS * next.outgoing.length) / allowed;
        if (restMs > 0) await sleep(restMs);
        await this.bell.sleep(Math.max(RENEW_EVERY_MS - restMs, 0));
      }
    } finally {
      this.abandon();
      clearTimeout(this.storeTimer);
    }
  }

  /** There may be new messages. */
  nudge(): void {
    if (this.waiting.at(-1)?.background ?? true) this.bell.ring();
  }

  stop(): void {
    this.stopping = true;
    this.putBack();
    setTimeout(() => this.cutOff.abort(), STOP_GRACE_MS).unref();
    this.bell.ring();
  }

  /** Sends nothing more, and cuts off what is in flight. */
  abandon(): void {
    this.stopping = true;
    this.putBack();
    this.cutOff.abort();
  }

  /** The database has not answered for as long as a lease lasts, so the endpoint is anybody's. */
  isStuck(): boolean {
    return this.stepBegunAt !== undefined && performance.now() - this.stepBegunAt >= LEASE_MS;
  }

  /** What has not left stays in the backlog, and is picked again in its turn. */
  private putBack(): void {
    this.waiting = [];
    this.hasPutBack = true;
  }

  private async takeStep(allowed: number): Promise<Step | undefined> {
    const attempts = this.unstored;
    this.unstored = [];
    clearTimeout(this.storeTimer);
    this.hasPutBack = false;
    this.stepBegunAt = performance.now();
    const next = await step(this.ctx, this.lease, {
      attempts,
      held: [...this.inFlight, ...this.waiting],
      inFlight: this.inFlight.size,
      allowed: this.stopping ? 0 : allowed,
      inGap: this.spacing.inGap,
    });
    this.stepBegunAt = undefined;
    for (const { message } of attempts) this.unsettled.delete(message.subjectId);
    return next;
  }

  private accept({ endpoint, maySend, outgoing, lookAgain }: Step): void {
    const now = this.ctx.now();
    const standing = this.unstored.reduce<Standing>((before, { reply }) => afterReply(before, reply, now), endpoint);
    const { strictOrder } = endpoint;
    if (!maySend || strictOrder !== (this.target?.endpoint.strictOrder ?? strictOrder)) this.putBack();
    this.target = { endpoint, standing, transport: transportFor(this.ctx, endpoint) };
    if (!this.hasPutBack) this.waiting = [...outgoing.toReversed(), ...this.waiting];
    this.waiting.sort((a, b) => (strictOrder ? b.seq - a.seq : Number(b.background) - Number(a.background)));
    this.launch();
    if (lookAgain && this.waiting.length === 0) this.bell.ring();
  }

  private launch(): void {
    if (!this.target) return;
    const { endpoint, standing, transport } = this.target;
    const now = this.ctx.now();
    // A process that was frozen must learn whether it still has the lease before it sends anything.
    const leaseRanOut = (endpoint.leaseUntil?.getTime() ?? 0) <= now.getTime();
    if (this.waiting.length > 0 && (leaseRanOut || isResting(standing, now))) this.putBack();
    const slots = isProbed(standing) ? 1 : slotsOf(endpoint);
    const rateLimit = rateLimitOf(endpoint);
    while (this.inFlight.size < slots && !this.spacing.inGap) {
      const message = this.waiting.at(-1);
      // After a crash, no message may be repeated behind a later one about its subject.
      if (!message || this.unsettled.has(message.subjectId)) break;
      this.waiting.pop();
      void this.send(message, transport, now);
      if (rateLimit) this.spacing.afterStart(rateLimit);
    }
    if (this.inFlight.size === 0 && !this.spacing.inGap) this.bell.ring();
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
      this.unsettled.add(message.subjectId);
      if (this.target.endpoint.strictOrder && reply.failure !== null) this.putBack();
    }
    this.launch();
  }
}
