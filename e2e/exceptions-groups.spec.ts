import { paymenticPaid } from "@/lib/providers/paymentic/samples";
import { addShop } from "./support/payments";
import { expect, expectAccessible, test } from "./support/test";

const press = (scope, name) => scope.getByRole("button", { name, exact: true }).click();

test("a group's correction is declined, proposed again and approved", async ({ product, api, page, person }) => {
  const { page: gus } = await person("finance", "Gus Hale");
  const shop = await addShop(product);
  for (const amount of ["1.50 PLN", "2.50 PLN"]) await shop.pay(paymenticPaid(amount));
  await expect.poll(async () => (await api.get("/exception-counts")).open).toBe(2);
  const [group] = await api.list("/exception-groups");
  await page.goto(`/exceptions/groups/${group.id}`);

  async function proposeCorrection() {
    await press(page, "Correct the data");
    const dialog = page.getByRole("dialog");
    await dialog.getByLabel("Field").fill("amount");
    await dialog.getByLabel("Find").fill(" PLN");
    await dialog.getByLabel("Reason").fill("The provider added the currency");
    await dialog.getByLabel("Evidence").fill("Ticket 90");
    await page.mouse.click(5, 5);
    await press(dialog, "Preview");
    await expect(dialog.getByRole("table")).toContainText("4.00 PLN");
    await expectAccessible(page);
    await press(dialog, "Send for approval");
    await expect(dialog).toBeHidden();
    await expect(page.getByText("waits for approval")).toBeVisible();
    await expectAccessible(page);
    await gus.goto("/approvals");
    await expect(gus.getByRole("link", { name: "Approvals" })).toHaveAccessibleDescription(/^1 for you/);
  }

  await proposeCorrection();
  await press(gus, "Decline");
  await gus.getByRole("dialog").getByLabel("Reason").fill("Ask the provider first");
  await press(gus.getByRole("dialog"), "Decline");
  await expect(gus.getByText("Nothing waits for approval")).toBeVisible();
  expect(await shop.received()).toBeUndefined();

  await proposeCorrection();
  await gus.getByRole("link", { name: /^Correct amount/ }).click();
  await expect(gus.getByRole("heading", { name: "Proposal" })).toBeVisible();
  await expectAccessible(gus);
  await press(gus, "Approve");
  await press(gus, "Approve and post");
  await shop.expectReceived("4.00");
});

test("a group is written off, and a dismissal is undone", async ({ product, api, page }) => {
  const dialog = page.getByRole("dialog");
  for (const reference of ["FV/1", "FV/2", "FV/3"])
    await api.post("/invoices", {
      reference,
      amount: "5.00",
      currency: "PLN",
      mode: "live",
      dueAt: "2020-01-01T00:00:00Z",
    });
  await expect.poll(async () => (await api.get("/exception-counts")).open).toBe(3);
  const [{ id, groupId }] = await api.list("/exceptions");
  await api.post(`/exceptions/${id}/close`, { resolution: "dismissed", reason: "A slip", evidence: "None" });
  await page.goto(`/exceptions/${id}`);
  await press(page, "Reopen");
  await dialog.getByLabel("Reason").fill("It is still owed");
  await press(dialog, "Reopen");
  await expect(page.getByRole("list", { name: "History" })).toContainText("It is still owed");

  await page.goto(`/exceptions/groups/${groupId}`);
  await press(page, "Write off");
  await dialog.getByLabel("Reason").fill("They will never be paid");
  await dialog.getByLabel("Evidence").fill("Ticket 91");
  await press(dialog, "Preview");
  await expect(dialog).toContainText("Write off 15.00 PLN from invoices settled, for 3 exceptions");
  await expectAccessible(page);
  await press(dialog, "Write off");
  await expect(page.getByText("None of these is open")).toBeVisible();
  expect(await product.sql`select from transfers where kind = 'write_off'`).toHaveLength(3);
});
