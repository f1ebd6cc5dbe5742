import { expect, test } from "vitest";
import { HOUR_MS } from "@/lib/kernel/durations";
import { adyenEvent } from "@/lib/providers/adyen/samples";
import { disorder } from "@/lib/oversight/samples/mishaps";
import { tellStories, totalsOf } from "@/lib/oversight/samples/stories";
import { startApp } from "@/testing/app";
import { startWithProcessor } from "@/testing/wallets";

/** Gives a function that passes on what waits, and lists the follower's balances. */
async function follow(leader, follower) {
  const { secret } = await leader.api("POST", "/endpoints", { url: `${follower.url}/api/hooks/leader`, mode: "live" });
  await follower.addSource("configurable", { slug: "leader", secret, settings: { preset: "quittance" } });
  return async () => {
    await leader.work();
    await follower.work();
    const open = await follower.list("/exceptions", { status: "open" });
    expect(open.filter(({ kind }) => kind !== "dispute")).toEqual([]);
    return follower.list("/sources/leader/balances");
  };
}

test("one installation follows another's payments by their UUID", async () => {
  const [leader, follower] = [await startApp(), await startApp()];
  const followed = await follow(leader, follower);
  const stories = tellStories({
    provider: "stripe",
    seed: 1,
    count: 7,
    endings: ["paid", "retried", "failed", "partly_refunded", "refunded", "dispute_lost", "dispute_won"],
  });
  const source = await leader.addSource("stripe");
  for (const notification of disorder(
    stories.flatMap((story) => story.notifications),
    1,
  ))
    await leader.deliver(source, notification);
  expect(await followed()).toMatchObject(totalsOf(stories));
  const told = (payments, id) =>
    payments.map((payment) => `${payment[id]} ${payment.status} ${payment.reference}`).sort();
  expect(told(await follower.list("/payments"), "externalId")).toEqual(told(await leader.list("/payments"), "id"));
});

test("it also follows money that is taken back", async () => {
  const [leader, follower] = [await startApp(), await startApp()];
  const followed = await follow(leader, follower);
  const source = await leader.addSource("adyen");
  await leader.deliver(source, adyenEvent("AUTHORISATION", "P", 5000));
  expect(await followed()).toMatchObject([{ received: "50.00" }]);
  await leader.deliver(source, adyenEvent("CANCELLATION", "X", 5000, { originalReference: "P" }));
  expect(await followed()).toMatchObject([{ received: "0.00" }]);
});

test("a top-up is found by its UUID, and is the same money as its payment", async () => {
  const { app: leader, stripe, newWallet } = await startWithProcessor();
  const follower = await startApp({ now: leader.clock.now() });
  const followed = await follow(leader, follower);
  const wallet = await newWallet("25");
  await wallet.post("debits", "5");
  await leader.work();
  stripe.succeed(stripe.intents[0]);
  for (const app of [leader, follower]) app.clock.advance(HOUR_MS);
  expect(await followed()).toMatchObject([{ currency: "USD", received: "80.00" }]);
  const [{ key, status }] = await wallet.topUps();
  expect(status).toBe("settled");
  expect(await follower.list("/payments", { q: key })).toMatchObject([{ status: "paid", received: "80.00" }]);
});
