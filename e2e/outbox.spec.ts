import { once } from "node:events";
import { createServer } from "node:http";
import { Webhook } from "standardwebhooks";
import { HOUR_MS } from "@/lib/kernel/durations";
import {
  newRefundId,
  newTransactionId,
  paymenticPaid,
  paymenticRefund,
  paymenticTransaction,
} from "@/lib/providers/paymentic/samples";
import { newSecret } from "@/lib/oversight/samples/samplers";
import { sendDue } from "@/lib/registers/outbox/sending/send-due";
import { expect, expectAccessible, test as base } from "./support/test";

const acknowledge = (response) => response.writeHead(200, { "content-type": "text/plain" }).end("OK");

const test = base.extend({
  /** The user's own app. */
  async shop({}, provide) {
    const shop = { answer: acknowledge, requests: [] };
    const server = createServer(async (request, response) => {
      const body = Buffer.concat(await request.toArray()).toString();
      shop.requests.push({ headers: request.headers, body, ...JSON.parse(body) });
      shop.answer(response, JSON.parse(body));
    }).listen(0, "127.0.0.1");
    await once(server, "listening");
    await provide(Object.assign(shop, { url: `http://127.0.0.1:${server.address().port}/in` }));
    server.close().closeAllConnections();
  },

  async notify({ product, api }, provide) {
    const secret = newSecret("paymentic");
    await api.post("/sources", { slug: "till", provider: "paymentic", mode: "live", secret });
    await provide(async (notification) => {
      const reply = await fetch(`${product.url}/api/hooks/till`, { method: "POST", ...notification(secret) });
      expect(reply.ok).toBe(true);
    });
  },
});

test.use({ settings: { QUITTANCE_WORKER: "off" } });

test("a sender killed before it stores the result is followed by the same id again", async ({
  product,
  api,
  shop,
  notify,
}) => {
  const { id } = await api.post("/endpoints", { url: shop.url, mode: "live" });
  const worker = await product.startWorker();
  shop.answer = async (response) => {
    shop.answer = acknowledge;
    await worker.stop("SIGKILL");
    acknowledge(response);
  };
  await notify(paymenticPaid());
  await worker.exited;
  const messages = async () => (await api.get(`/messages?endpoint=${id}`)).data;
  expect(shop.requests).toHaveLength(1);
  expect(await messages()).toMatchObject([{ state: "queued", attempts: 0 }]);

  await product.startWorker();
  await expect.poll(messages, { timeout: 30_000 }).toMatchObject([{ state: "delivered" }]);
  const [message] = await messages();
  expect(shop.requests.map(({ headers }) => headers["webhook-id"])).toEqual([message.id, message.id]);
  expect(shop.requests[1].body).toBe(shop.requests[0].body);
});

test("an admin adds an endpoint, tests it, and accepts its 204", async ({ page, shop, api }) => {
  shop.answer = (response) => response.writeHead(204).end();
  await page.goto("/endpoints");
  await page.getByRole("button", { name: "Add an endpoint" }).click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("URL").fill("https://192.168.1.20/in");
  await dialog.getByRole("button", { name: "Add", exact: true }).click();
  await expect(dialog.getByRole("alert")).toContainText("QUITTANCE_PRIVATE_HOSTS");
  await dialog.getByLabel("URL").fill(shop.url);
  await dialog.getByLabel("Name").fill("Shop");
  await dialog.getByLabel("Every type of message").uncheck();
  await dialog.getByLabel("payment.paid").check();
  await expectAccessible(page);
  await dialog.getByRole("button", { name: "Add", exact: true }).click();
  const secret = await dialog.getByText(/^whsec_/).innerText();

  await dialog.getByRole("button", { name: "Send a test" }).click();
  await expect(dialog.getByText("A 2xx that does not acknowledge")).toBeVisible();
  await dialog.getByRole("button", { name: "Accept any 2xx" }).click();
  await expect(dialog.getByText("Acknowledged", { exact: true })).toBeVisible();
  expect(new Webhook(secret).verify(shop.requests[0].body, shop.requests[0].headers).type).toBe("endpoint.test");
  await dialog.getByRole("button", { name: "Done" }).click();

  await page.getByRole("link", { name: "Shop" }).click();
  await page.getByRole("button", { name: "Pause" }).click();
  await expect(page.getByText("Its messages wait, and leave in order")).toBeVisible();
  expect((await api.get("/endpoints")).data).toMatchObject([{ types: ["payment.paid"], ack: "any_2xx", paused: true }]);

  await api.patch("/outbox", { paused: true, reason: "a restore" });
  await page.getByRole("button", { name: "Resume the outbox" }).click();
  await dialog.getByLabel("Reason").fill("The app has been checked");
  await dialog.getByRole("button", { name: "Resume" }).click();
  await expect(page.getByText("The whole outbox is paused")).toBeHidden();
});

test("support follows an outage to undelivered messages, and recovers them", async ({
  product,
  api,
  person,
  shop,
  notify,
}) => {
  const { page, id: ownerId } = await person("support", "Sam Reed");
  await api.post("/endpoints", { url: shop.url, name: "Shop", mode: "live", ownerId });
  shop.answer = (response) => response.writeHead(502).end("upstream is gone");
  const first = newTransactionId();
  for (const notification of [
    paymenticTransaction(first, "PAID", "10.00", { externalReferenceId: "order-1" }),
    paymenticRefund(first, newRefundId(), "DONE", "4.00"),
    paymenticPaid("20.00", { externalReferenceId: "order-2" }),
  ]) {
    await notify(notification);
    await fetch(`${product.url}/api/process`, { method: "POST", headers: { authorization: `Bearer ${product.key}` } });
  }

  await page.goto("/messages?tab=queued");
  await expect(page.getByRole("row", { name: /payment.refunded/ })).toContainText("Waiting behind payment.paid");
  await page.getByRole("link", { name: "payment.refunded" }).click();
  await page.getByRole("link", { name: "the earlier payment.paid" }).click();
  await expect(page.getByText(/^Attempt 1 of 30, next at .*, gives up at /)).toBeVisible();
  await expect(page.getByRole("group", { name: "Reply" })).toHaveText("upstream is gone");
  await expectAccessible(page);
  await page.getByRole("link", { name: "order-1" }).click();
  await expect(page.getByText("has not been told everything yet: a message is waiting")).toBeVisible();
  const paymentPage = page.url();

  // The outage outlasts the schedule, on a sender whose clock runs an hour at a time. It ends in time for the refund.
  shop.answer = (response, { type }) =>
    type === "payment.refunded" ? acknowledge(response) : response.writeHead(502).end();
  for (let hour = 1; hour <= 55; hour++)
    await sendDue(
      { ...product.ctx, now: () => new Date(Date.now() + hour * HOUR_MS) },
      ["webhook"],
      AbortSignal.timeout(20_000),
    );
  await page.goto("/messages");
  await expect(page.getByRole("row", { name: /Gave up after 30 attempts/ })).toHaveCount(2);
  await expectAccessible(page);
  await page
    .getByRole("row", { name: /order-1/ })
    .getByRole("link")
    .click();
  await page.getByRole("button", { name: "Replay" }).click();
  await expect(page.getByText("A later message has replaced this one")).toBeVisible();

  Object.assign(shop, { answer: acknowledge, requests: [] });
  await product.startWorker();
  await page.goto("/messages");
  await page.getByRole("button", { name: "Recover" }).click();
  const dialog = page.getByRole("dialog");
  await expect(dialog.getByText("2 messages will be sent")).toBeVisible();
  await dialog.getByLabel("Reason").fill("The shop is back");
  await dialog.getByRole("button", { name: "Recover" }).click();
  await expect(page.getByText("Nothing is undelivered")).toBeVisible();
  await page.goto(paymentPage);
  await expect(page.getByText("Your app has been told.")).toBeVisible();
  await expect.poll(() => shop.requests.map(({ data }) => data.reference).sort()).toEqual(["order-1", "order-2"]);
  const open = async () =>
    (await api.get("/exceptions?status=open")).data.filter(({ kind }) => kind === "message_undelivered");
  await expect.poll(open).toEqual([]);
});
