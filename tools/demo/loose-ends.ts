// What the last two days leave for the visitor. Nothing in the demo deals with these by itself.
import { DAY_MS, HOUR_MS, later, SECOND_MS } from "@/lib/kernel/durations";
import { newSecret } from "@/lib/oversight/samples/samplers";
import { MAX_ATTEMPTS, waitBeforeMs } from "@/lib/registers/outbox/schedule";
import { invoice, newStory, record, sell, sendMangled } from "./sales";
import type { Stage } from "./stage";
import { planTeamwork } from "./teamwork";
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

/** The shop's list of the last day has lost one order, has one that nobody paid for, and one at another price. */
async function compareOrders({ ctx, admin, app, support }: Stage): Promise<void> {
  const [from, to] = [later(ctx.now(), -DAY_MS), later(ctx.now(), -HOUR_MS)];
  const { data } = await admin.payments.list({ source: "adyen", status: "paid", limit: 200 });
  const orders = data
    .filter(({ paidAt }) => paidAt && paidAt >= from && paidAt < to)
    .map(({ reference, externalId, received, currency }) => ({
      reference: reference ?? externalId,
      amount: received,
      currency,
    }))
    .slice(1)
    .map((order, index) => (index === 0 ? { ...order, amount: "49.00" } : order));
  await app.shadowComparisons.create({
    source: "adyen",
    from: from.toISOString(),
    to: to.toISOString(),
    ownerId: (await support.people.me({})).id,
    orders: [...orders, { reference: "phone-order-17", amount: "64.00", currency: orders[0]?.currency ?? "EUR" }],
  });
}

async function archiveTrial({ admin }: Stage): Promise<void> {
  const trial = { slug: "paymentic-trial", name: "Paymentic trial", secret: newSecret("paymentic") };
  await admin.sources.create({ ...trial, provider: "paymentic", mode: "test" });
  await admin.sources.archive({ slug: trial.slug, reason: "The trial account is closed." });
}

export function planLooseEnds(stage: Stage, timeline: Timeline, end: Date, [walletId = ""]: string[]): void {
  const { world, finance, app, admin } = stage;
  const hoursAgo = (hours: number, run: () => unknown) => timeline.at(later(end, -hours * HOUR_MS), run);
  planTeamwork(stage, timeline, end);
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
  hoursAgo(2, () => Promise.all([compareOrders(stage), archiveTrial(stage)]));
  hoursAgo(1, async () => {
    const grounds = { reason: "Goodwill for a late campaign", evidence: "Support ticket 4821" };
    await finance.wallets.credit({ id: walletId, amount: "20.00", idempotencyKey: "goodwill", ...grounds });
    const hold = { amount: "12.00", reason: "Scheduled campaign", expiresInSeconds: DAY_MS / SECOND_MS };
    await app.holds.create({ id: walletId, idempotencyKey: "scheduled campaign", ...hold });
  });
}
