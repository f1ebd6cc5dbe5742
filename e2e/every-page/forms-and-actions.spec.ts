import { mkdtemp, readdir, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { expect, test } from "@playwright/test";
import { freePort, launch } from "@/tools/scratch/launch";
import { waitForScripts } from "../support/awake";
import { QUITTANCE } from "../support/processes";
import { faultsOfFirstLoads } from "./first-load";
import { watchTraffic } from "./traffic";
import type { Visit } from "./trials";
import { ROUTES, Walk } from "./walk";

/** The operations that the pages' edit forms call, read from their source. */
async function editedOperations() {
  const files = (await readdir("components", { recursive: true })).filter((file) => file.endsWith(".tsx"));
  const sources = await Promise.all(files.map((file) => readFile(path.join("components", file), "utf8")));
  const calls = sources.flatMap((source) => [...source.matchAll(/\ssave=\{.*?client\.([\w.]+)\(/gs)]);
  return [...new Set(calls.map(([, operation]) => operation))].sort();
}

test.describe.configure({ mode: "serial", timeout: 420_000 });

let folder: string, demo: ReturnType<typeof launch>, visit: Visit, walk: Walk;

const first = async (list: string) => (await (await visit.page.request.get(`/api/v1${list}`)).json()).data[0];
const make = async (list: string, data: object) => (await visit.page.request.post(`/api/v1${list}`, { data })).json();

test.beforeAll(async ({ browser }) => {
  test.setTimeout(180_000);
  folder = await mkdtemp(path.join(tmpdir(), "demo-"));
  const port = await freePort();
  demo = launch([...QUITTANCE, "demo"], { PORT: String(port), TMPDIR: folder });
  await demo.printed("is running");
  const page = await (await browser.newContext({ baseURL: `http://127.0.0.1:${port}` })).newPage();
  waitForScripts(page);
  await page.goto("/demo?as=admin");
  await expect(page.getByRole("heading", { level: 1 })).toBeVisible();
  const smtp = { kind: "email", host: "127.0.0.1", port: await freePort(), security: "none", from: "q@example.com" };
  await page.request.put("/api/v1/channels", { data: smtp });
  visit = { page, traffic: await watchTraffic(page), conflicted: new Set() };
  walk = new Walk(visit);
  page.on("pageerror", (error) => walk.faults.push(error.message));
  page.on("dialog", (question) => question.accept());
});

test.afterAll(async () => {
  await demo.stop();
  await rm(folder, { recursive: true });
});

test("the walk goes through records that are open, and so have actions", async () => {
  const invoice = await make("/invoices", { reference: "UNPAID-1", amount: "10", currency: "USD", mode: "live" });
  const wallet = await make("/wallets", {
    reference: "trial",
    currency: "USD",
    mode: "test",
    topUp: { target: "100" },
  });
  const proposal = await first("/approvals?status=pending");
  const paid = (await (await visit.page.request.get("/api/v1/payments?status=paid&limit=200")).json()).data;
  for (const href of [
    `/payments/${paid.find(({ customer }) => customer?.email).id}`,
    `/invoices/${invoice.id}`,
    `/wallets/${wallet.id}`,
    `/wallets/${(await first("/wallets?q=account-1260")).id}`,
    `/exceptions/${(await first("/exceptions?status=open&kind=invalid_data")).id}`,
    `/gaps/${(await first("/gaps?status=open")).id}`,
    `/messages/${(await first("/messages?state=undelivered")).id}`,
    "/approvals",
    `/approvals/${proposal.id}`,
    "/sources/paddle/mapping",
  ])
    await walk.through(href);
  await make(`/approvals/${proposal.id}/approve`, { reason: "Checked" });
  await walk.through(`/decisions/${(await first("/decisions")).id}`);
});

test("every route comes from the server with its content, and React takes it over as it is", async ({ browser }) => {
  const storageState = await visit.page.context().storageState();
  const context = await browser.newContext({ storageState, baseURL: visit.page.url(), timezoneId: "America/Lima" });
  const paid = (await (await visit.page.request.get("/api/v1/payments?status=paid&limit=200")).json()).data;
  const faults = await faultsOfFirstLoads(await context.newPage(), [
    `/customers/${paid.find(({ customer }) => customer?.email).id}`,
    `/approvals/${(await first("/approvals")).id}`,
    `/decisions/${(await first("/decisions")).id}`,
    `/exceptions/${(await first("/exceptions?status=open&kind=invalid_data")).id}`,
    "/sources/paddle/mapping",
  ]);
  await context.close();
  expect(faults).toEqual([]);
});

// A failure would skip the pages after it, so the faults are gathered for the last tests.
for (const route of ROUTES) test(`the walk goes through ${route}`, () => walk.once(route));

test("every form and action withstood a double click, a refusal and a change made elsewhere", () => {
  expect(walk.faults).toEqual([]);
});

test("the walk met every edit form, and most writes", async () => {
  expect.soft([...visit.conflicted].sort()).toEqual(await editedOperations());
  expect(visit.traffic.reached.size).toBeGreaterThan(45);
});
