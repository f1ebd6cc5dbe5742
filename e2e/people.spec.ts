import { readFile } from "node:fs/promises";
import { startMailServer } from "@/testing/alerts";
import { PASSWORD } from "./support/people";
import { expect, expectAccessible, test } from "./support/test";

const field = (page, label) => page.getByLabel(label, { exact: true });
const button = (page, name) => page.getByRole("button", { name, exact: true });

async function signIn(page, email, password) {
  await field(page, "Email").fill(email);
  await field(page, "Password").fill(password);
  await button(page, "Sign in").click();
}

test.describe("on a new installation", () => {
  test.use({ settings: { QUITTANCE_ADMIN_EMAIL: "", QUITTANCE_ADMIN_KEY: "" } });

  test("the printed link makes the first admin, once", async ({ product, browser }) => {
    await expect.poll(product.log).toContain("/join#");
    const [link] = product.log().match(/http\S+\/join#[\w-]+/);
    const page = await (await browser.newContext()).newPage();
    await page.goto(link);
    await field(page, "Your name").fill("Ada Park");
    await field(page, "Email").fill("ada@example.com");
    await field(page, "Password").fill(PASSWORD);
    await field(page, "Company").fill("Acme");
    await field(page, "Time zone").selectOption("Europe/Warsaw");
    await expectAccessible(page);
    await button(page, "Set up").click();
    await button(page, "Not now").click();
    await expect(page.getByRole("link", { name: "Add a source" })).toBeVisible();
    await expectAccessible(page);

    await page.context().clearCookies();
    await page.goto(link);
    await expect(page.getByText("This link has been used or has expired.")).toBeVisible();

    await page.goto("/settings");
    await signIn(page, "ada@example.com", "not the password");
    await expect(page.getByText("The email or the password is wrong.")).toBeVisible();
    await expectAccessible(page);
    await signIn(page, "ada@example.com", PASSWORD);
    await expect(field(page, "Time zone")).toHaveValue("Europe/Warsaw");
    await expectAccessible(page);
    await page.context().close();
  });
});

test("a person is invited, makes a key, and is removed, and the audit log has it all", async ({
  page,
  browser,
  request,
}) => {
  await page.goto("/settings/people");
  await button(page, "Invite").click();
  await field(page, "Email").fill("sam@example.com");
  await button(page, "Make their link").click();
  const link = await page.getByRole("dialog").locator("code").innerText();
  await expectAccessible(page);
  await button(page, "Done").click();

  const sam = await browser.newPage();
  await sam.goto(link);
  await field(sam, "Your name").fill("Sam Reed");
  await field(sam, "Password").fill(PASSWORD);
  await button(sam, "Join").click();
  await expect(sam.getByRole("heading", { name: "Home" })).toBeVisible();
  await sam.goto("/settings/account");
  await field(sam, "Current password").fill(PASSWORD);
  await field(sam, "New password").fill("a second long password");
  await button(sam, "Change password").click();
  await expect(sam.getByText("Password changed")).toBeVisible();
  await sam.getByRole("link", { name: "API keys" }).click();
  await button(sam, "New key").click();
  await expect(field(sam, "Role").locator("option")).toHaveText(["Support", "Viewer"]);
  await field(sam, "Name").fill("Report script");
  await button(sam, "Make the key").click();
  const key = await sam.getByRole("dialog").locator("code").first().innerText();
  const statusOfKey = async () =>
    (await request.get("/api/v1/me", { headers: { authorization: `Bearer ${key}` } })).status();
  expect(await statusOfKey()).toBe(200);

  await page.reload();
  await button(page, "Actions for Sam Reed").click();
  await page.getByRole("menuitem", { name: "Remove" }).click();
  await expect(page.getByText("1 API key will stop working")).toBeVisible();
  await field(page, "Reason").fill("Left the company");
  await expectAccessible(page);
  await button(page, "Remove").click();
  await expect(page.getByText("Sam Reed was removed")).toBeVisible();
  expect(await statusOfKey()).toBe(401);
  await sam.reload();
  await expect(sam.getByRole("heading", { name: "Sign in" })).toBeVisible();
  await sam.close();

  await page.goto("/audit");
  await page.getByRole("cell", { name: "People: remove" }).click();
  await expect(page.getByRole("dialog")).toContainText("Left the company");
  await page.keyboard.press("Escape");
  await field(page, "Person").selectOption({ label: "Sam Reed" });
  await expect(page.getByRole("table")).not.toContainText("People: remove");
  await expectAccessible(page);
  const download = page.waitForEvent("download");
  await page.getByRole("link", { name: "Export" }).click();
  const csv = await readFile(await (await download).path(), "utf8");
  expect(csv.match(/(people|keys)\.\w+/g)).toEqual([
    "keys.create",
    "people.changePassword",
    "people.signIn",
    "people.join",
  ]);
  expect(csv).toContain("Control total: 4 rows");
});

test("an invitation is emailed, and a removed admin's app key passes to the successor", async ({
  page,
  api,
  person,
}) => {
  const mailbox = await startMailServer();
  await api.put("/channels", mailbox.channel);
  const ada = await person("admin", "Ada Park");
  await ada.api.post("/keys", { name: "Shop", role: "app" });
  await page.goto("/settings/people");
  const dialog = page.getByRole("dialog");
  await button(page, "Invite").click();
  await field(page, "Email").fill("sam@example.com");
  await button(page, "Make their link").click();
  await expect(dialog).toContainText("This link was emailed to sam@example.com");
  await expectAccessible(page);
  expect(mailbox.take()).toMatchObject([{ text: expect.stringContaining(await dialog.locator("code").innerText()) }]);
  await button(page, "Done").click();

  await button(page, "Actions for Ada Park").click();
  await page.getByRole("menuitem", { name: "Remove" }).click();
  await expect(dialog).toContainText("1 key of an app goes on working");
  await field(page, "Reason").fill("Left the company");
  await expectAccessible(page);
  await button(page, "Remove").click();
  await expect(page.getByText("Ada Park was removed")).toBeVisible();
  await page.getByRole("link", { name: "API keys" }).click();
  await expect(page.getByRole("row", { name: /Shop/ })).toContainText((await api.get("/me")).name);
  await mailbox.close();
});
