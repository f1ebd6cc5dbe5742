import { mkdtemp, readdir, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { expect, test, type Page } from "@playwright/test";
import { DESTINATIONS } from "@/components/shell/navigation";
import { addMonths } from "@/lib/kernel/calendar/months";
import { readJournalFile } from "@/testing/journal-readers";
import { freePort, launch } from "@/tools/scratch/launch";
import { expectAccessible } from "./support/accessibility";
import { waitForScripts } from "./support/awake";
import { QUITTANCE } from "./support/processes";

test.describe.configure({ mode: "serial" });

/** The pages on which any table would not do, with something that they must show. */
const CONTENT = {
  "/": (main) => main.getByText(/USD at risk/),
  "/bank": (main) => main.getByRole("article", { name: "Cash in EUR" }),
  "/proof": (main) => main.getByText("Nothing is lost and nothing is doubled"),
  "/rejections": (main) => main.getByRole("table", { name: "Rejections" }).getByRole("cell"),
  "/reference": (main) => main.getByText("/wallets").filter({ visible: true }),
  "/settings": (main) => main.locator('input[value="Sample Shop"]'),
};

let folder: string, url: string, demo: ReturnType<typeof launch>, page: Page;
const faults: string[] = [];

const read = async (route: string) => (await page.request.get(`${url}/api/v1${route}`)).json();

async function confirm(name: string) {
  await page.getByRole("button", { name }).first().click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Reason").fill("Checked with the provider");
  if (await dialog.getByLabel("Evidence").count()) await dialog.getByLabel("Evidence").fill("Ticket 12");
  await dialog.locator("[type=submit]").click();
  await expect(dialog).toBeHidden();
}

test.beforeAll(async ({ browser }) => {
  test.setTimeout(180_000);
  folder = await mkdtemp(path.join(tmpdir(), "demo-"));
  const port = await freePort();
  url = `http://127.0.0.1:${port}`;
  // A real installation's settings, which the demo must not touch.
  const real = { DATABASE_URL: `postgres://127.0.0.1:${await freePort()}/real`, QUITTANCE_DATA_DIR: `${folder}/real` };
  demo = launch([...QUITTANCE, "demo"], { ...real, PORT: String(port), TMPDIR: folder });
  await demo.printed("is running");
  page = await (await browser.newContext({ baseURL: url })).newPage();
  waitForScripts(page);
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("response", (reply) => reply.status() >= 500 && faults.push(`${reply.status()} ${reply.url()}`));
});

test.afterAll(async () => {
  await demo.stop();
  await rm(folder, { recursive: true });
});

test("one click signs in", async () => {
  expect(demo.output.stderr).toContain(`${url}/demo`);
  await page.goto("/");
  await expect(page.getByRole("heading", { name: "Quittance demo" })).toBeVisible();
  await expectAccessible(page);
  await page.getByRole("link", { name: "Sign in as Admin" }).click();
  await expect(page.getByRole("navigation", { name: "Main" })).toBeVisible();
  expect((await page.request.get("/demo", { headers: { host: "elsewhere.example" } })).status()).toBe(403);
});

for (const { label, href } of DESTINATIONS)
  test(`${label} has something to show`, async () => {
    await page.goto(href);
    const main = page.getByRole("main");
    await expect((href in CONTENT ? CONTENT[href](main) : main.getByRole("cell")).first()).toBeVisible();
    await expect(main.getByRole("status", { name: "Loading" })).toHaveCount(0);
    await expect(main.getByRole("button", { name: "Try again" })).toHaveCount(0);
    await expectAccessible(page);
    expect(faults).toEqual([]);
  });

test("each kind of money problem is open, and people are at work on them", async () => {
  const kinds = async () => (await read("/exceptions?status=open&limit=200")).data.map(({ kind }) => kind);
  const shown = ["dispute", "fraud_warning", "refund_failed", "refund_overdue", "paid_twice", "by_hand"];
  await expect.poll(kinds, { timeout: 60_000 }).toEqual(expect.arrayContaining(shown));
  const [{ paymentId }] = (await read("/exceptions?kind=by_hand")).data;
  expect((await read(`/payments/${paymentId}/notes`)).data).toHaveLength(1);
  expect((await read("/people")).data.filter(({ absence }) => absence?.isNow)).toHaveLength(1);
  expect(await read("/me/digest")).toMatchObject({ wanted: true });
  const { id } = (await read("/endpoints")).data.find(({ name }) => name === "Help desk");
  expect((await read(`/messages?endpoint=${id}&state=delivered`)).data[0].type).toMatch(/^exception\./);
});

test("the providers go on sending", async () => {
  const newest = async () => (await read("/payments?limit=1")).data[0].id;
  await expect.poll(newest, { timeout: 60_000 }).not.toBe(await newest());
});

test("the exception can be closed", async () => {
  const [{ id }] = (await read("/exceptions?status=open&kind=invalid_data&source=paymentic")).data;
  await page.goto(`/exceptions/${id}`);
  await confirm("Close");
  await expect(page.getByText("This exception is closed")).toBeVisible();
});

test("the gap can be fixed", async () => {
  const { data } = await read("/gaps?status=open");
  expect(data).toMatchObject([{ kind: "missing_here" }]);
  await page.goto(`/gaps/${data[0].id}`);
  await confirm("Apply");
  await expect(page.getByText("The official record was applied, and both sides agree.")).toBeVisible();
});

test("the undelivered message can be delivered", async () => {
  await page.goto("/messages");
  await expect(page.getByRole("row", { name: /Gave up after 30 attempts/ })).toHaveCount(1);
  const [{ id }] = (await read("/messages?state=undelivered")).data;
  await page.goto(`/messages/${id}`);
  await confirm("Replay");
  await expect.poll(async () => (await read(`/messages/${id}`)).state).toBe("delivered");
});

test("the pending top-up can be given up, and the next one settles", async () => {
  const [{ id }] = (await read("/wallets?q=account-1260")).data;
  const topUps = async () => (await read(`/wallets/${id}/top-ups`)).data;
  const [pending] = await topUps();
  expect(pending.status).toBe("pending");
  await page.goto(`/wallets/${id}`);
  await confirm("Give up");
  await expect.poll(topUps).toMatchObject([{ status: "settled" }, { status: "declined" }]);
});

test("the books verify, and last month can be closed", async () => {
  const { id } = await (await page.request.post("/api/v1/verifications")).json();
  await expect.poll(async () => (await read(`/verifications/${id}`)).status, { timeout: 60_000 }).toBe("passed");
  const now = new Date();
  const month = new Date(Date.UTC(now.getUTCFullYear(), now.getUTCMonth() - 1)).toISOString().slice(0, 7);
  // On the first days of a month, what was left for the visitor belongs to the last one.
  const kinds = (await read(`/months/${month}`)).blockers.map(({ kind }) => kind);
  expect(now.getUTCDate() > 2 ? kinds : kinds.filter((kind) => kind === "balance_differences")).toEqual([]);
  const payouts = (await read("/payouts?mode=live&limit=200")).data.filter(({ sentAt }) => sentAt < `${month}-27`);
  expect(payouts.filter(({ status }) => status === "arrived").length).toBeGreaterThan(8);
  expect(payouts.filter(({ status }) => !["arrived", "failed"].includes(status))).toEqual([]);
});

test("last month, once closed, gives a file for each general ledger", async () => {
  const month = addMonths(new Date().toISOString().slice(0, 7), -1);
  const waive = (await read(`/months/${month}`)).blockers.map(({ id }) => id);
  const data = { signedAs: "The controller", note: "Left for the visitor", waive };
  await expect(await page.request.post(`/api/v1/months/${month}/close`, { data })).toBeOK();
  const names = { xero: "xero-", quickbooks: "quickbooks-", datev: "EXTF_" };
  for (const format of ["xero", "quickbooks", "datev"] as const) {
    const reply = await page.request.get(`/api/v1/months/${month}/journal-file?format=${format}`);
    await expect(reply).toBeOK();
    const name = `${names[format]}${month}.csv`;
    expect(reply.headers()["content-disposition"]).toContain(name);
    expect(readJournalFile(format, name, await reply.body()).length).toBeGreaterThan(40);
  }
});

test("Ctrl-C removes everything", async () => {
  expect(await demo.stop("SIGINT")).toMatchObject({ code: 0, stdout: "" });
  expect(await readdir(folder)).toEqual([]);
});
