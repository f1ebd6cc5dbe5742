import { expect, test } from "vitest";
import { adyenEvent } from "@/lib/simulator/adyen";
import { disorder } from "@/lib/simulator/mishaps";
import { tellStories, totalsOf } from "@/lib/simulator/stories";
import { startApp } from "@/testing/app";

async function startPair() {
  const [leader, follower] = [await startApp(), await startApp()];
  const { secret } = await leader.api("POST", "/endpoints", { url: `${follower.url}/api/hooks/leader`, mode: "live" });
  await follower.addSource("configurable", { slug: "leader", secret, settings: { preset: "quittance" } });
  async function followed() {
    await leader.work();
    await follower.work();
    expect(await follower.list("/exceptions", { status: "open" })).toEqual([]);
    return follower.list("/sources/leader/balances");
  }
  return { leader, follower, followed };
}

test("one installation follows another's payments by their UUID", async () => {
  const { leader, follower, followed } = await startPair();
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
  const { leader, followed } = await startPair();
  const source = await leader.addSource("adyen");
  await leader.deliver(source, adyenEvent("AUTHORISATION", "P", 5000));
  expect(await followed()).toMatchObject([{ received: "50.00" }]);
  await leader.deliver(source, adyenEvent("CANCELLATION", "X", 5000, { originalReference: "P" }));
  expect(await followed()).toMatchObject([{ received: "0.00" }]);
});
