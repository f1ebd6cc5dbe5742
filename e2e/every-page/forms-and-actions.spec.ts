import { mkdtemp, readdir, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { expect, test } from "@playwright/test";
import { freePort, launch } from "@/tools/scratch/launch";
import { QUITTANCE } from "../support/processes";
import { watchTraffic } from "./traffic";
import { Walk } from "./walk";

/** The operations that the pages' edit forms call, read from their source. */
async function editedOperations() {
  const files = (await readdir("components", { recursive: true })).filter((file) => file.endsWith(".tsx"));
  const sources = await Promise.all(files.map((file) => readFile(path.join("components", file), "utf8")));
  const calls = sources.flatMap((source) => [...source.matchAll(/\ssave=\{.*?client\.([\w.]+)\(/gs)]);
  return [...new Set(calls.map(([, operation]) => operation))].sort();
}

test("every form and action withstands a double click, a refusal and a change made elsewhere", async ({ browser }) => {
  test.setTimeout(420_000);
  const folder = await mkdtemp(path.join(tmpdir(), "demo-"));
  const port = await freePort();
  const demo = launch([...QUITTANCE, "demo"], { PORT: String(port), TMPDIR: folder });
  try {
    await demo.printed("is running");
    const page = await (await browser.newContext({ baseURL: `http://127.0.0.1:${port}` })).newPage();
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("dialog", (question) => question.accept());
    await page.goto("/");
    await page.getByRole("link", { name: "Sign in as Admin" }).click();
    await expect(page.getByRole("navigation", { name: "Main" })).toBeVisible();

    const first = async (list: string) => (await (await page.request.get(`/api/v1${list}`)).json()).data[0];
    const made = async (list: string, data: object) => (await page.request.post(`/api/v1${list}`, { data })).json();
    const invoice = await made("/invoices", { reference: "UNPAID-1", amount: "10", currency: "USD", mode: "live" });
    const wallet = await made("/wallets", {
      reference: "trial",
      currency: "USD",
      mode: "test",
      topUp: { target: "100" },
    });
    const smtp = { kind: "email", host: "127.0.0.1", port: await freePort(), security: "none", from: "q@example.com" };
    await page.request.put("/api/v1/channels", { data: smtp });
    const chosen = [
      `/invoices/${invoice.id}`,
      `/wallets/${wallet.id}`,
      `/wallets/${(await first("/wallets?q=account-1260")).id}`,
      `/exceptions/${(await first("/exceptions?status=open&kind=invalid_data")).id}`,
      `/gaps/${(await first("/gaps?status=open")).id}`,
      `/messages/${(await first("/messages?state=undelivered")).id}`,
    ];

    const visit = { page, traffic: await watchTraffic(page), conflicted: new Set<string>() };
    const unvisited = await new Walk(visit).everywhere(chosen);
    console.log(`Writes reached: ${[...visit.traffic.reached].sort().join(" ")}. Not visited: ${unvisited.join(" ")}`);
    expect([...visit.conflicted].sort()).toEqual(await editedOperations());
    expect(visit.traffic.reached.size).toBeGreaterThan(45);
    expect(faults).toEqual([]);
  } finally {
    await demo.stop();
    await rm(folder, { recursive: true });
  }
});
