// Paymentic's side. It keeps its own account of each payment, in cents, with none of the product's code.
import { DAY_MS, HOUR_MS, later } from "@/lib/kernel/durations";
import type { SimulatedNotification } from "@/lib/providers/sampling/notification";
import type { SimulatedTransaction } from "@/lib/providers/sampling/official";
import { paymenticRefund, paymenticTransaction } from "@/lib/providers/paymentic/samples";
import { seededRandom } from "@/lib/providers/sampling/random";
import { newSecret } from "@/lib/oversight/samples/samplers";
import { paymenticApi } from "@/tools/fake-providers/paymentic-api";
import { postRequest } from "@/tools/scratch/connection";
import { amountOf } from "./findings";

export const SHOP = "shop";
export const STATUSES = ["none", "pending", "failed", "paid"];
/** Notifications are drawn at random from this many, so one payment's come in any order and to both workers. */
const POOL_SIZE = 1000;
const REPEAT_SHARE = 0.1;
/** About this many payments are dated yesterday, and listed by the API. Half of those are never notified. */
const LISTED = 200;

/** A payment's or a notification's id ends in its number. */
export const numberOf = (id: string): number => Number(id.slice(id.lastIndexOf("-") + 1));

interface Pending {
  number: number;
  request: Buffer;
  onAcknowledged(): void;
}

export class Provider {
  readonly secret = newSecret("paymentic");
  readonly yesterday = later(new Date(), -DAY_MS);
  readonly range = { from: later(this.yesterday, -HOUR_MS), to: later(this.yesterday, HOUR_MS) };
  private readonly listed: SimulatedTransaction[] = [];
  readonly api = paymenticApi(this.listed);

  /** By notification. */
  readonly acknowledged: Uint8Array;
  /** By payment: what the acknowledged notifications and the API's list add up to. */
  readonly status: Uint8Array;
  readonly received: Int32Array;
  readonly refunded: Int32Array;

  payments = 0;
  neverNotified = 0;
  /** Distinct notifications that were written, that were sent, and further copies. */
  private written = 0;
  sent = 0;
  repeats = 0;
  private readonly pool: (Pending & { wasSent?: boolean })[] = [];
  private readonly random;

  constructor(
    seed: string,
    readonly total: number,
  ) {
    this.random = seededRandom(`${seed}:provider`);
    const most = total + LISTED * 10;
    this.acknowledged = new Uint8Array(most);
    this.status = new Uint8Array(most);
    this.received = new Int32Array(most);
    this.refunded = new Int32Array(most);
  }

  /** The next notification to send, until there are none. */
  next(): Pending | undefined {
    const { pool, random } = this;
    while (pool.length < POOL_SIZE && this.written < this.total) this.addPayment();
    if (pool.length === 0) return undefined;
    const place = random.below(pool.length);
    const drawn = pool[place];
    if (drawn.wasSent) this.repeats++;
    else this.sent++;
    drawn.wasSent = true;
    if (!random.chance(REPEAT_SHARE)) {
      pool[place] = pool[pool.length - 1];
      pool.pop();
    }
    return drawn;
  }

  private write(make: (envelope: { id: string }) => SimulatedNotification, effect: () => void): void {
    if (this.written === this.total) return;
    const number = this.written++;
    const { headers, body } = make({ id: `N-${number}` })(this.secret);
    const onAcknowledged = () => {
      if (!this.acknowledged[number]) effect();
      this.acknowledged[number] = 1;
    };
    this.pool.push({ number, request: postRequest(`/api/hooks/${SHOP}`, headers, body), onAcknowledged });
  }

  private addPayment(): void {
    const { random } = this;
    const payment = this.payments++;
    const [id, cents] = [`T-${payment}`, 300 + random.below(50_000)];
    const reach = (status: string) => {
      this.status[payment] = Math.max(this.status[payment], STATUSES.indexOf(status));
      if (status === "paid") this.received[payment] = cents;
    };
    const notify = (status: string, at?: Date) =>
      this.write(
        (envelope) => paymenticTransaction(id, status.toUpperCase(), amountOf(cents), {}, { ...envelope, at }),
        () => reach(status),
      );

    if (random.chance(Math.min(0.1, (2 * LISTED) / this.total))) {
      const at = this.yesterday.toISOString();
      this.listed.push({ id, status: "PAID", amount: amountOf(cents), createdAt: at, paidAt: at });
      reach("paid");
      if (random.chance(0.5)) notify("paid", this.yesterday);
      else this.neverNotified++;
      return;
    }

    const ending = random.pick(["paid", "paid", "paid", "failed", "retried", "refunded", "refunded twice"]);
    if (ending !== "failed") notify("paid");
    if (ending === "failed" || ending === "retried") notify("failed");
    notify("pending");
    for (const refund of { refunded: ["A"], "refunded twice": ["A", "B"] }[ending] ?? []) {
      const part = 1 + random.below(Math.floor(cents / 2));
      this.write(
        (envelope) => paymenticRefund(id, `R${refund}-${payment}`, "DONE", amountOf(part), envelope),
        () => (this.refunded[payment] += part),
      );
    }
  }
}
