// A person signs what they saw. Each test has two people in finance, with a browser each.
import { apiClient } from "./support/api";
import {
  approveWhatWaitsOn,
  button,
  csv,
  fillIn,
  GROUNDS,
  listed,
  MONTH,
  paid,
  shopWith100,
  submit,
  upload,
} from "./support/finance";
import { expect, expectAccessible, test } from "./support/test";

const withFee = (fee) => csv(listed("A", "100.00", fee));

test("a close is refused, and shows the blocker that came while its dialog was open", async ({
  product,
  api,
  person,
}) => {
  const { page } = await person("finance", "Controller");
  await shopWith100(product);
  const secret = "fedcba9876543210".repeat(4);
  await api.post("/sources", { slug: "other", provider: "paymentic", mode: "live", secret });
  const state = (source, amount) =>
    api.post(`/months/${MONTH}/provider-balances`, { source, amount, currency: "PLN", evidence: "Statement 12" });
  await state("shop", "99.00");
  await state("other", "0.00");

  await page.goto(`/month-end/${MONTH}`);
  const dialog = await fillIn(page, "Close the month", {
    Why: "A zloty of rounding",
    "Your full name": "A Controller",
  });
  await dialog.getByLabel(/Waive: shop: .* never reconciled/).check();
  await dialog.getByLabel("Waive: shop: the books say 100.00 PLN, the provider 99.00 PLN").check();
  await fetch(`${product.url}/api/hooks/other`, { method: "POST", ...paid("LARGE", "9000.00")(secret) });
  await expect.poll(async () => (await api.list("/sources/other/balances"))[0]?.received).toBe("9000.00");
  await button(dialog, "Sign off and lock").click();

  await expect(dialog.getByRole("alert")).toContainText("other: the books say 9000.00 PLN");
  const added = dialog.getByLabel("Waive: other: the books say 9000.00 PLN");
  await expect(added).not.toBeChecked();
  await expect(dialog).toContainText("New since you looked");
  expect((await api.get(`/months/${MONTH}`)).status).toBe("open");
  await expectAccessible(page);
  await added.check();
  await submit(dialog, "Sign off and lock");
  await expect(page.getByText("Waived: other: the books say 9000.00 PLN")).toBeVisible();
});

test("a corrected file withdraws the first one's fees, and is signed once its own are decided", async ({
  product,
  api,
  page,
  person,
}) => {
  const controller = await person("finance", "Controller");
  await shopWith100(product);
  const wrong = await upload(api, withFee("20.00"));
  await controller.page.goto(wrong);
  await controller.page.getByRole("link", { name: "Open the proposal" }).first().click();
  const stale = await fillIn(controller.page, "Approve");
  await expect(stale).toContainText("20.00");

  const right = await upload(api, withFee("2.00"));
  await page.goto(right);
  await expect(page.getByText("It can be signed off once its fees and payouts are approved")).toBeVisible();
  await expect(button(page, "Sign off")).toHaveCount(0);
  await expectAccessible(page);
  await controller.page.reload();
  await expect(controller.page.getByRole("article")).toContainText(/Withdrawn.*A later reconciliation/);
  await approveWhatWaitsOn(controller.page, right);
  await expect.poll(async () => (await api.list("/sources/shop/balances"))[0].fees).toBe("2.00");
  await submit(await fillIn(page, "Sign off"), "Sign off");

  await page.goto(wrong);
  await expect(page.getByRole("link", { name: "Open the later one" })).toBeVisible();
  await expect(button(page, "Propose again")).toHaveCount(0);
  await expectAccessible(page);
});

test("a sign-off is of the gaps that its dialog showed, and a later file does not change them", async ({
  product,
  api,
  page,
  person,
}) => {
  const controller = await person("finance", "Controller");
  await shopWith100(product);
  const run = await upload(api, csv(listed("A", "101.00")));
  const [gap] = await api.list(`${run}/gaps`);
  await controller.page.goto(`/gaps/${gap.id}`);
  const accepting = await fillIn(controller.page, "Accept", GROUNDS);
  await expect(accepting).toContainText(/1\.00.* at risk/);
  await upload(api, csv(listed("A", "102.00")));
  await button(accepting, "Accept").click();
  await expect(accepting.getByRole("alert")).toContainText("have changed since the preview");
  await expect(accepting).toContainText(/2\.00.* at risk/);
  await expectAccessible(controller.page);
  await submit(accepting, "Accept");

  await page.goto(run);
  const signing = await fillIn(page, "Sign off");
  await expect(signing).toContainText(/Accepted: 1 gap.*2\.00/);
  await expectAccessible(page);
  await submit(signing, "Sign off");
  await upload(api, csv(listed("A", "150.00")));
  await page.reload();
  await expect(page.getByRole("row", { name: /Amount differs/ }).last()).toContainText(/102\.00.*Accepted/);
  await expectAccessible(page);
});

test("what waits shows on its gap or wallet, and a newer proposal withdraws it", async ({
  product,
  api,
  page,
  person,
}) => {
  const controller = await person("finance", "Controller");
  const shop = await shopWith100(product);
  const run = await upload(api, csv(listed("A", "100.00"), listed("LOST", "500.00")));
  const gap = `/gaps/${(await api.list(`${run}/gaps`))[0].id}`;
  await page.goto(gap);
  const adjusting = await fillIn(page, "Adjust", GROUNDS);
  await submit(adjusting, "Preview", "Send for approval");
  await expect(page.getByText(/A proposal by .* waits for approval/)).toBeVisible();
  await expect(page.getByRole("button", { name: /Adjust|Apply/ })).toHaveCount(0);
  await expectAccessible(page);

  await controller.page.goto(run);
  const applying = await fillIn(controller.page, "Apply all", { Reason: GROUNDS.Reason });
  await expect(applying).toContainText("It withdraws the waiting proposal by");
  await expectAccessible(controller.page);
  await submit(applying, "Apply");
  await approveWhatWaitsOn(page, gap);
  await shop.expectReceived("600.00");
  expect((await api.list("/approvals")).map(({ status }) => status)).toEqual(["approved", "withdrawn"]);

  const wallet = `/wallets/${(await api.post("/wallets", { reference: "acme", currency: "USD", mode: "live" })).id}`;
  await page.goto(wallet);
  const granting = await fillIn(page, "Grant a credit", { "Amount in USD": "25.00", Reason: "Goodwill" });
  await submit(granting, "Preview", "Send for approval");
  await expect(page.getByText("Credit 25.00 USD to wallet acme")).toBeVisible();
  await expect(button(page, "Grant a credit")).toHaveCount(0);
  await expectAccessible(page);
  await approveWhatWaitsOn(controller.page, wallet);
  await expect(button(page, "Grant a credit")).toBeVisible();
  expect((await api.get(wallet)).balance).toBe("25.00");
});

test("an admin's credit through an app's key is put before the other person in finance", async ({
  product,
  api,
  page,
  person,
}) => {
  const controller = await person("finance", "Controller");
  const app = apiClient(product.url, (await api.post("/keys", { name: "Shop", role: "app" })).key);
  const { id } = await api.post("/wallets", { reference: "acme", currency: "USD", mode: "live" });
  await app.post(`/wallets/${id}/credits`, { amount: "5000.00", reason: "A gift", idempotencyKey: "gift" });
  const asked = () => api.list("/exceptions", { status: "open", kind: "second_look" });
  await expect.poll(asked, { timeout: 15_000 }).toMatchObject([{ owner: { id: controller.id } }]);
  const exception = `/exceptions/${(await asked())[0].id}`;

  await page.goto(exception);
  const own = await fillIn(page, /^Close/, GROUNDS);
  await own.getByRole("button", { name: /^Close .+/ }).click();
  await expect(own.getByRole("alert")).toContainText("Somebody else must look at this");

  await controller.page.goto(exception);
  await expect(controller.page.getByText('app key "Shop" gave 5000.00 USD').first()).toBeVisible();
  await expectAccessible(controller.page);
  await controller.page.getByRole("link", { name: "The record that it is about" }).click();
  await expect(controller.page.getByRole("row", { name: /A gift/ })).toBeVisible();
});
