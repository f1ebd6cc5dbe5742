import { stripeSigned } from "@/lib/providers/stripe/samples";
import { expect, test } from "./support/test";

test("a live source is asked for its readers, and offers the keys of its first notification", async ({ page, api }) => {
  await page.goto("/sources/new");
  await page.getByRole("radio", { name: /^Stripe/ }).check();
  await page.getByRole("radio", { name: /^Live/ }).check();
  await expect(page.getByLabel("Reference key")).toHaveValue("reference");
  await page.getByLabel("Signing secret").fill("whsec_first");
  await page.getByLabel("Readers of the report").fill("books@example.com");
  await page.getByLabel("Urgent above").fill("500");
  await page.getByRole("button", { name: "Add source" }).click();
  await expect(page.getByText("Waiting for the first notification")).toBeVisible();
  const settings = await api.get("/sources/stripe-live/reconciliation");
  expect([settings.readers, Number(settings.urgentAbove)]).toEqual([["books@example.com"], 500]);

  const read = () => api.get("/sources/stripe-live");
  const data = { object: { metadata: { order_id: "1042" } } };
  const event = { id: "evt_1", object: "event", type: "customer.created", created: 1, livemode: true, data };
  const { headers, body } = stripeSigned(event)("whsec_first");
  await fetch((await read()).url, { method: "POST", headers, body });
  await page.getByRole("button", { name: "order_id: 1042" }).click();
  await expect(page.getByText("Which of these is your order number?")).toBeHidden();
  expect((await read()).settings.referenceKey).toBe("order_id");
});
