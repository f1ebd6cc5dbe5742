import { expect, test } from "vitest";
import { startApp } from "@/testing/app";
import { NOW } from "@/testing/providers";
import { disorder } from "./mishaps";
import { tellStories, totalsOf } from "./stories";

const PROVIDERS = ["paymentic", "stripe", "adyen"];

test.each(PROVIDERS)("%s: a seed always tells the same stories", (provider) => {
  const sent = (seed) =>
    tellStories({ provider, seed, count: 5, to: NOW }).flatMap(({ notifications }) =>
      notifications.map((one) => one("ab".repeat(32), NOW)),
    );
  expect(sent(1)).toEqual(sent(1));
  expect(sent(2)).not.toEqual(sent(1));
});

test.each(PROVIDERS)("%s: the books show what the stories expect, however they arrive", async (provider) => {
  const app = await startApp();
  const source = await app.addSource(provider);
  const stories = tellStories({ provider, seed: 3, count: 60 });
  const notifications = disorder(
    stories.flatMap((story) => story.notifications),
    3,
  );
  while (notifications.length > 0) await app.deliver(source, ...notifications.splice(0, 25));
  expect(await app.list(`/sources/${source.slug}/balances`)).toMatchObject(totalsOf(stories));
  const summary = (rows) =>
    rows
      .map(({ externalId, reference, status, amount, received, refunded, disputed }) =>
        [externalId, reference, status, amount, received, refunded, disputed].join(),
      )
      .sort();
  expect(summary(await app.list("/payments"))).toEqual(summary(stories));
  expect(await app.list("/exceptions", { status: "open" })).toEqual([]);
});

test("samples give a test source payments, a repeat and an exception, and a live source nothing", async () => {
  const app = await startApp();
  for (const provider of [...PROVIDERS, "standard"]) {
    const { slug } = await app.addSource(provider, { mode: "test" });
    const { sent, payments } = await app.api("POST", `/sources/${slug}/samples`, {});
    await app.drainInbox();
    expect(await app.list("/notifications", { source: slug })).toHaveLength(sent - 1);
    expect(await app.list("/payments", { source: slug })).toHaveLength(payments);
    expect(await app.list("/notifications", { source: slug, state: "exception" })).toHaveLength(
      provider === "standard" ? 0 : 1,
    );
  }
  const live = await app.addSource("stripe");
  await expect(app.api("POST", `/sources/${live.slug}/samples`, {})).rejects.toThrow(/422.*test source/);
});
