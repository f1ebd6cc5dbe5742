// What the last two days leave for the visitor. Nothing in the demo deals with these by itself.
import { DAY_MS, HOUR_MS, later, SECOND_MS } from "@/lib/kernel/durations";
import { MAX_ATTEMPTS, waitBeforeMs } from "@/lib/registers/outbox/schedule";
import { invoice, newStory, record, sell, sendMangled } from "./sales";
import type { Stage } from "./stage";
import type { Timeline } from "./timeline";
import { customerOf, openWallet } from "./wallets";

/** No loose end is older than this. */
export const LOOSE_ENDS_MS = 50 * HOUR_MS;
const STUCK_WALLET = "account-1260";

async function leaveUndeliveredMessage(stage: Stage, timeline: Timeline): Promise<void> {
  const story = newStory(stage, "stripe", "partly_refunded");
  stage.world.accounting.failsOn = story.reference;
  sell(stage, "stripe", story);
  async function attempt(count: number): Promise<void> {
    await timeline.settle();
    if (count === MAX_ATTEMPTS) return;
    timeline.at(later(stage.ctx.now(), waitBeforeMs(count + 1) + SECOND_MS), () => attempt(count + 1));
  }
  await attempt(1);
}

/** Stripe fails on this top-up's key until it is too old to send. The wallet's next top-up goes through. */
async function leavePendingTopUp(stage: Stage, timeline: Timeline): Promise<void> {
  const { controls } = stage.world.stripe;
  let stuckKey: string | undefined;
  controls.beforeCall = ({ kind, key, body }) => {
    if (kind === "charge" && body.includes(customerOf(STUCK_WALLET))) stuckKey ??= key;
    controls.down = key && key === stuckKey ? ["charge"] : [];
  };
  const id = await openWallet(stage, STUCK_WALLET, "200.00");
  await stage.app.wallets.debit({ id, amount: "41.80", reason: "SMS campaign", idempotencyKey: "first campaign" });
  await timeline.settle();
}

async function leaveInvoices(stage: Stage): Promise<void> {
  await invoice(stage, { dueAt: later(stage.ctx.now(), DAY_MS) });
  await invoice(stage);
  sell(stage, "paymentic", await invoice(stage, { amount: "480.00" }));
}

async function replayStripe({ ctx, support }: Stage): Promise<void> {
  const filter = { source: "stripe", from: later(ctx.now(), -DAY_MS) };
  await support.replays.start({ filter, reason: "A customer thinks that a payment was missed." });
}

export function planLooseEnds(stage: Stage, timeline: Timeline, end: Date, [walletId = ""]: string[]): void {
  const { world, finance, app, admin } = stage;
  const hoursAgo = (hours: number, run: () => unknown) => timeline.at(later(end, -hours * HOUR_MS), run);
  hoursAgo(48, () => leaveInvoices(stage));
  hoursAgo(30, () => leavePendingTopUp(stage, timeline));
  // Long enough ago for the day's pull to have found it, whatever the hour.
  hoursAgo(27, () => record(world, "paymentic", newStory(stage, "paymentic", "paid")));
  hoursAgo(21, () => leaveUndeliveredMessage(stage, timeline));
  hoursAgo(6, () => admin.simulator.sendSamples({ slug: "stripe-sandbox" }).then(timeline.settle));
  hoursAgo(4, () => replayStripe(stage).then(timeline.replay));
  hoursAgo(3, async () => {
    sendMangled(stage, "paymentic");
    await timeline.settle();
    // A later message gets through, so the endpoint is in good standing again.
    sell(stage, "adyen", newStory(stage, "adyen", "partly_refunded"));
    await timeline.settle();
  });
  hoursAgo(1, async () => {
    const grounds = { reason: "Goodwill for a late campaign", evidence: "Support ticket 4821" };
    await finance.wallets.credit({ id: walletId, amount: "20.00", idempotencyKey: "goodwill", ...grounds });
    const hold = { amount: "12.00", reason: "Scheduled campaign", expiresInSeconds: DAY_MS / SECOND_MS };
    await app.holds.create({ id: walletId, idempotencyKey: "scheduled campaign", ...hold });
  });
}
