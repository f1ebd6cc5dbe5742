import { readFile } from "node:fs/promises";
import type { Locator, Page } from "@playwright/test";
import { paymenticPaid } from "@/lib/providers/paymentic/samples";
import { addShop } from "./support/payments";
import { addPerson } from "./support/people";
import { expect, expectAccessible, test } from "./support/test";

const FAILURES = 3000;
const TOKEN = "a long enough token for the gateway";
const LETTER = { name: "letter.txt", mimeType: "text/plain", buffer: Buffer.from("The customer is bankrupt.") };

const mappingWith = (amount: string) => ({
  verify: { method: "token", header: "x-token" },
  delivery: { id: ["id"] },
  rules: [{ kind: "payment", paymentId: "id", amount, unit: "major", currency: "=EUR", status: "=paid" }],
});

const press = (scope: Page | Locator, name: string | RegExp) =>
  scope.getByRole("button", { name, exact: true }).click();

test("3,000 failures of one cause are replayed in one action, and cleared by one mended mapping", async ({
  product,
  api,
  person,
}) => {
  test.slow();
  const { page, id } = await person("support", "Sam Reed");
  await api.post("/sources", {
    slug: "gateway",
    provider: "configurable",
    mode: "live",
    secret: TOKEN,
    supportOwnerId: id,
    settings: { mapping: mappingWith("total") },
  });
  let sent = 0;
  async function sendNext() {
    while (sent < FAILURES) {
      const body = JSON.stringify({ id: `pay_${sent++}`, amount: "10.00" });
      const reply = await fetch(`${product.url}/api/hooks/gateway`, {
        method: "POST",
        headers: { "x-token": TOKEN },
        body,
      });
      if ((await reply.text()) !== "OK") throw new Error(`Intake answered ${reply.status}.`);
    }
  }
  await Promise.all(Array.from({ length: 50 }, sendNext));
  await expect.poll(async () => (await api.get("/exception-counts")).open).toBe(FAILURES);

  await page.goto("/exceptions");
  const rows = page.getByRole("table", { name: "Exceptions by cause" }).locator("tbody tr");
  await expect(rows).toHaveText([/Invalid data.*total.*3,000.*Sam Reed/]);
  await expectAccessible(page);
  await rows.getByRole("link").click();
  await expect(page.getByRole("heading", { name: "Invalid data" })).toBeVisible();
  await expectAccessible(page);

  const dialog = page.getByRole("dialog");
  await press(page, "Replay");
  await expect(dialog).toContainText("3,000 invalid");
  await expect(dialog).toContainText("No money moves.");
  await expectAccessible(page);
  await dialog.getByLabel("Reason").fill("It may have been a passing fault");
  await press(dialog, "Replay 3,000");

  await expect(page.getByRole("link", { name: "Invalid 3,000" })).toBeVisible({ timeout: 60_000 });
  await expect(page.getByText("Done", { exact: true })).toBeVisible();
  await expectAccessible(page);

  await api.put("/sources/gateway/mapping", { mapping: mappingWith("amount"), reason: "The field is called amount" });
  expect((await api.get("/sources/gateway/balances")).data).toMatchObject([{ received: "30000.00" }]);
  await page.goto("/exceptions");
  await expect(page.getByText("Nothing is yours right now")).toBeVisible();
  await page.getByRole("tab", { name: "Closed" }).click();
  await expect(page.getByText("A later attempt succeeded.").first()).toBeVisible();
});

/** Fay owns an invoice of 100 that had 60 at its due date. Gus is the second person. */
async function shortInvoice({ product, api, person }) {
  const [fay, gus] = [await person("finance", "Fay Lund"), await person("finance", "Gus Hale")];
  const shop = await addShop(product);
  await api.patch("/sources/shop", { financeOwnerId: fay.id });
  await shop.pay(paymenticPaid("60.00", { externalReferenceId: "FV/1" }));
  await shop.expectReceived("60.00");
  const invoice = await api.post("/invoices", { reference: "FV/1", amount: "100.00", currency: "PLN", mode: "live" });
  await api.patch(`/invoices/${invoice.id}`, { dueAt: "2020-01-01T00:00:00Z" });
  const writtenOff = async () => (await api.get(`/invoices/${invoice.id}`)).writtenOff;
  return { fay: fay.page as Page, gus: gus.page as Page, writtenOff };
}

test("finance writes off a shortfall with a file, and a second person approves", async ({ product, api, person }) => {
  const { fay, gus, writtenOff } = await shortInvoice({ product, api, person });
  await fay.goto("/exceptions");
  await fay.getByRole("link", { name: /Invoice short/ }).click();
  await fay.getByLabel("Comment").fill("Asked the customer twice.");
  await press(fay, "Add the comment");
  await expect(fay.getByRole("list", { name: "History" })).toContainText("Asked the customer twice.");
  await expectAccessible(fay);

  await press(fay, "Write off");
  const dialog = fay.getByRole("dialog");
  await dialog.getByLabel("Reason").fill("It will never be paid");
  await press(dialog, "Preview");
  await expect(dialog.getByRole("alert")).toContainText("Give evidence");
  await dialog.getByLabel("Attachment").setInputFiles(LETTER);
  await press(dialog, "Preview");
  await expect(dialog.getByRole("table")).toContainText("40.00 PLN");
  await expectAccessible(fay);
  await press(dialog, "Send for approval");
  await expect(fay.getByText("A second person must approve your proposal.")).toBeVisible();
  await expect(fay.getByRole("button", { name: "Approve" })).toHaveCount(0);
  expect(await writtenOff()).toBe("0.00");

  await gus.goto("/approvals");
  const [download] = await Promise.all([
    gus.waitForEvent("download"),
    gus.getByRole("link", { name: LETTER.name }).click(),
  ]);
  expect(await readFile(await download.path())).toEqual(LETTER.buffer);
  await expectAccessible(gus);
  await press(gus, "Approve");
  await press(gus, "Approve and post");
  await expect(gus.getByText("Nothing waits for approval")).toBeVisible();
  expect(await writtenOff()).toBe("40.00");

  await fay.bringToFront();
  await expect(fay.getByRole("list", { name: "History" })).toContainText("Fay Lund closed it as written off");
  await expect(fay.getByRole("region", { name: "Decisions" })).toContainText("approved by Gus Hale");
});

async function tabTo(target: Locator) {
  await expect(target).toBeEnabled();
  for (let presses = 0; presses < 80; presses++) {
    if (await target.evaluate((element) => element === document.activeElement)) return;
    await target.page().keyboard.press("Tab");
  }
  throw new Error(`The keyboard does not reach ${target}.`);
}

test("the same closure and approval work by keyboard alone", async ({ product, api, person }) => {
  const { fay, gus, writtenOff } = await shortInvoice({ product, api, person });
  await fay.goto("/exceptions");
  await expect(fay.getByRole("link", { name: /Invoice short/ })).toBeVisible();
  await fay.keyboard.press("j");
  await fay.keyboard.press("Enter");
  await expect(fay.getByRole("button", { name: "Write off" })).toBeVisible();
  await fay.keyboard.press("w");
  const dialog = fay.getByRole("dialog");
  await expect(dialog.getByLabel("Amount")).toBeFocused();
  await tabTo(dialog.getByLabel("Reason"));
  await fay.keyboard.type("It will never be paid");
  const choosing = fay.waitForEvent("filechooser");
  await tabTo(dialog.getByLabel("Attachment"));
  await fay.keyboard.press("Space");
  await (await choosing).setFiles(LETTER);
  await tabTo(dialog.getByRole("button", { name: "Preview" }));
  await fay.keyboard.press("Enter");
  await expect(dialog.getByRole("button", { name: "Send for approval" })).toBeFocused();
  await expect(dialog.getByRole("button", { name: "Send for approval" })).toHaveAttribute("aria-busy", "false");
  await fay.keyboard.press("Enter");
  await expect(fay.getByRole("article")).toContainText(LETTER.name);

  await gus.goto("/invoices");
  await expect(gus.getByRole("link", { name: "FV/1" })).toBeVisible();
  await gus.keyboard.type("ga");
  await tabTo(gus.getByRole("button", { name: "Approve" }));
  await gus.keyboard.press("Enter");
  await tabTo(gus.getByRole("button", { name: "Approve and post" }));
  await gus.keyboard.press("Enter");
  await expect.poll(writtenOff).toBe("40.00");
});

test("a lone admin registers an invoice, admits a rejection, corrects and matches, then snoozes, assigns and dismisses a group", async ({
  product,
  api,
  page,
}) => {
  const shop = await addShop(product);
  const dialog = page.getByRole("dialog");
  await page.goto("/invoices");
  await press(page, "New invoice");
  await dialog.getByLabel("Reference").fill("FV/2");
  await dialog.getByLabel("Amount").fill("25.00");
  await dialog.getByLabel("Currency").fill("pln");
  await press(dialog, "Register");
  await expect(page.getByRole("heading", { name: "FV/2" })).toBeVisible();
  const invoicePage = page.url();

  await api.patch("/sources/shop", { secret: "a mistyped secret", overlapHours: 0 });
  expect(await shop.pay(paymenticPaid("twenty-five"))).toBe(401);
  await page.goto("/rejections");
  await expect(page.getByText(/Paymentic gives up on the oldest in 16 h/)).toBeVisible();
  await expectAccessible(page);
  await api.patch("/sources/shop", { secret: shop.secret });
  await press(page, "Verify again");
  await expect(dialog).toContainText("1 of 1 now verify");
  await dialog.getByLabel("Reason").fill("The secret was mistyped");
  await press(dialog, "Admit");
  await expect(page.getByText("No rejected requests")).toBeVisible();

  await page.goto("/exceptions");
  await page.getByRole("link", { name: /Invalid data/ }).click();
  await press(page, "Correct the data");
  const body = dialog.getByLabel("Corrected body");
  await body.fill((await body.inputValue()).replace("twenty-five", "25.00"));
  await dialog.getByLabel("Reason").fill("The provider confirmed the amount");
  await dialog.getByLabel("Evidence").fill("https://example.com/tickets/88");
  await press(dialog, "Preview");
  await expect(dialog).toContainText("marked as unreviewed");
  await press(dialog, "Correct and replay");
  await expect(page.getByRole("article")).toContainText("Unreviewed");
  await shop.expectReceived("25.00");

  await page.goto(invoicePage);
  await press(page, "Match a payment");
  await dialog.getByRole("radio").check();
  await dialog.getByLabel("Reason").fill("It came without a reference");
  await press(dialog, "Preview");
  await press(dialog, "Match");
  await expect(page.getByRole("table", { name: "Payments" })).toContainText("25.00 PLN");
  await expectAccessible(page);

  const sam = await addPerson(product, "support", "Sam Reed");
  for (const amount of ["ten", "six"]) await shop.pay(paymenticPaid(amount));
  await expect.poll(async () => (await api.get("/exception-counts")).open).toBe(2);
  await page.goto("/exceptions");
  await page.getByLabel("Select row 1").check();
  await press(page, "Snooze");
  await press(dialog, "Snooze");
  await expect(page.getByText("Nothing is yours right now")).toBeVisible();
  await page.getByRole("tab", { name: "Snoozed" }).click();
  await page.getByLabel("Select row 1").check();
  await press(page, "Assign");
  await dialog.getByLabel("New owner").selectOption(sam.id);
  await press(dialog, "Assign");
  await expect(page.getByText("Nothing is snoozed")).toBeVisible();
  await page.getByRole("tab", { name: "All open" }).click();
  await expect(page.getByRole("row", { name: /Invalid data/ })).toContainText("Sam Reed");
  await page.getByLabel("Select row 1").check();
  await press(page, "Close");
  await dialog.getByLabel("Reason").fill("The provider's own tests");
  await dialog.getByLabel("Evidence").fill("Ticket 89");
  await press(dialog, "Close 2 exceptions");
  await expect(page.getByText("No open exceptions")).toBeVisible();
});
