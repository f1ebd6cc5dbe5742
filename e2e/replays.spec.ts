import { SLICE } from "@/lib/intake/replays/run";
import { paymenticPaid } from "@/lib/providers/paymentic/samples";
import { addShop } from "./support/payments";
import { expect, test } from "./support/test";

test.use({ settings: { QUITTANCE_WORKER: "off" } });

test("a bulk replay outlives a killed worker, and replays each notification once", async ({ product, api }) => {
  test.slow();
  const { sql } = product;
  const count = SLICE + 100;
  const shop = await addShop(product);
  for (let sent = 0; sent < count; sent += 50)
    await Promise.all(Array.from({ length: 50 }, () => shop.pay(paymenticPaid("1.00"))));
  const booking = await product.startWorker();
  await shop.expectReceived(`${count}.00`);
  await booking.stop();
  const { id } = await api.post("/replays", { filter: {}, reason: "A restart" });
  const read = () => api.get(`/replays/${id}`);

  // The worker sticks while it replays the first slice, and dies there.
  await sql.begin(async (held) => {
    await held`lock table attempts in share mode`;
    const doomed = await product.startWorker();
    await expect.poll(async () => (await sql`select from replays`).length).toBeGreaterThan(0);
    await doomed.stop("SIGKILL");
  });
  expect((await read()).status).toBe("running");

  await product.startWorker();
  await expect.poll(async () => (await read()).status, { timeout: 60_000 }).toBe("done");
  await shop.expectReceived(`${count}.00`);
  const [replays] = await sql`select count(*)::int as made, count(distinct notification_id)::int as of from replays`;
  expect(replays).toEqual({ made: count, of: count });
});

test("a bulk replay is canceled from its page", async ({ product, api, page }) => {
  await (await addShop(product)).pay();
  const { id } = await api.post("/replays", { filter: {}, reason: "A slip" });
  await page.goto(`/replays/${id}`);
  await page.getByRole("button", { name: "Cancel the rest" }).click();
  await expect(page.getByText("What is already in the inbox still finishes")).toBeVisible();
  await product.startWorker();
  await expect.poll(async () => (await api.get(`/replays/${id}`)).finishedAt).not.toBeNull();
  await expect(page.getByText("Canceled", { exact: true }).first()).toBeVisible();
  expect(await product.sql`select from replays`).toHaveLength(0);
});
