import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import path from "node:path";
import { strFromU8, unzipSync } from "fflate";
import iconv from "iconv-lite";
import { DAY_MS, HOUR_MS } from "@/lib/kernel/durations";
import { paymenticTransaction } from "@/lib/providers/paymentic/samples";
import { newSecret } from "@/lib/oversight/samples/samplers";
import { paymenticApi } from "@/tools/fake-providers/paymentic-api";
import { freePort } from "@/tools/scratch/launch";
import { ROOT } from "./support/processes";
import { expect, expectAccessible, test as base } from "./support/test";

const test = base.extend({
  async serve({}, provide) {
    const servers = [];
    await provide(async (listener) => {
      const server = createServer(listener).listen(0, "127.0.0.1");
      servers.push(server);
      await once(server, "listening");
      return `http://127.0.0.1:${server.address().port}`;
    });
    for (const server of servers) server.close().closeAllConnections();
  },
});

async function addSource(product, options = {}) {
  const secret = newSecret("paymentic");
  await product.api.post("/sources", {
    slug: "shop",
    name: "Shop",
    provider: "paymentic",
    mode: "live",
    secret,
    ...options,
  });
  return async (id, amount, at) => {
    const notification = paymenticTransaction(id, "PAID", amount, { commission: null }, { at });
    expect((await fetch(`${product.url}/api/hooks/shop`, { method: "POST", ...notification(secret) })).ok).toBe(true);
  };
}

const received = async (api) => (await api.get("/sources/shop/balances")).data[0]?.received;

async function confirm(page, button, fields = { Reason: "Checked in the provider's panel" }) {
  const dialog = page.getByRole("dialog");
  for (const [label, value] of Object.entries(fields)) await dialog.getByLabel(label, { exact: true }).fill(value);
  await expect(dialog.getByRole("status", { name: "Loading" })).toHaveCount(0);
  await dialog.getByRole("button", { name: button, exact: true }).click();
  await expect(dialog).toBeHidden();
}

test("support recovers what a 20-hour outage lost", async ({ product, api, person, serve }) => {
  const ago = (hours) => new Date(Date.now() - hours * HOUR_MS);
  const paid = (id, amount, hours) => ({
    id,
    status: "PAID",
    amount,
    createdAt: ago(hours).toISOString(),
    paidAt: ago(hours).toISOString(),
  });
  const provider = paymenticApi([
    paid("BEFORE", "5.00", 21),
    paid("LOST-1", "120.00", 19),
    paid("LOST-2", "80.00", 17),
  ]);
  const told = [];
  const shop = await serve(async (request, response) => {
    const { type, data } = JSON.parse(Buffer.concat(await request.toArray()).toString());
    told.push(`${type} ${data.externalId}`);
    response.writeHead(200, { "content-type": "text/plain" }).end("OK");
  });
  const notify = await addSource(product, {
    api: { baseUrl: await serve(provider.listener), key: "sample-key", pointId: "000cb241" },
  });
  await api.patch("/sources/shop/reconciliation", { daily: false });
  await api.post("/endpoints", { url: shop, mode: "live" });
  await notify("BEFORE", "5.00", ago(21));
  const { page } = await person("support");

  // The service's last heartbeat was 20 hours ago, and now a process comes back.
  await product.sql`update sources set created_at = ${ago(30)}`;
  await expect.poll(async () => (await product.sql`update intake_heartbeat set at = ${ago(20)}`).count).toBe(1);
  await product.startServer({ PORT: String(await freePort()) });

  await page.goto("/reconciliations");
  await expect(page.getByRole("table", { name: "Recent outages" })).toContainText("20");
  await expectAccessible(page);
  await page.getByRole("link", { name: "See what was missed" }).click();
  await expect(page.getByText("2 open gaps after the outage")).toBeVisible();
  await expect(page.getByRole("link", { name: "LOST-1" })).toBeVisible();
  await expectAccessible(page);

  await page.getByRole("button", { name: "Recover all" }).click();
  await expect(page.getByRole("dialog")).toContainText("200.00");
  await confirm(page, "Apply");
  await expect(page.getByText("Every gap is closed")).toBeVisible();
  await expect
    .poll(() => told.toSorted())
    .toEqual(["payment.paid BEFORE", "payment.paid LOST-1", "payment.paid LOST-2"]);

  await page.goto("/reconciliations?tab=outages");
  await expect(page.getByRole("table", { name: "Outages", exact: true })).toContainText("Nothing missing");
  await expect(page.getByRole("table", { name: "Recent outages" })).toBeHidden();

  await notify("LOST-1", "120.00");
  await expect.poll(async () => (await api.get("/notifications?state=unchanged")).data.length).toBe(1);
  expect(await received(api)).toBe("205.00");
});

test("under plain `next start`, the background route notices an outage and asks for a file", async ({
  idleProduct: product,
}) => {
  const first = await product.startServer();
  await addSource(product);
  await first.stop();
  const since = new Date(Date.now() - 20 * HOUR_MS);
  await product.sql`update sources set created_at = ${since}`;
  await product.sql`insert into intake_heartbeat (at) values (${since}) on conflict (id) do update set at = excluded.at`;

  const next = [process.execPath, path.join(ROOT, "node_modules/next/dist/bin/next"), "start", "-H", "127.0.0.1"];
  await product.run(next, { NEXT_TELEMETRY_DISABLED: "1" }, { cwd: ROOT }).printed(`${product.url}/join#`);
  await expect
    .poll(async () => {
      await fetch(`${product.url}/api/process`, { headers: { authorization: `Bearer ${product.key}` } });
      return (await product.api.get("/exceptions?kind=file_needed")).data.length;
    })
    .toBe(1);
});

test("finance goes from an upload through mapping and fixing to sign-off", async ({ product, api, page }) => {
  const day = new Date(Date.now() - DAY_MS).toISOString().slice(0, 10);
  const notify = await addSource(product);
  for (const [id, amount] of Object.entries({ SAME: "1234.56", SHORT: "49.00", "ONLY-HERE": "1.00" }))
    await notify(id, amount, new Date(`${day}T12:00:00Z`));
  const time = `${day.split("-").reverse().join(".")} 12:00`;
  const lines = ["Zestawienie płatności;;;", ";;;", "Numer;Kwota;Stan;Data", `SAME;1 234,56;Opłacona;${time}`];
  lines.push(`SHORT;49,99;Opłacona;${time}`, `LOST;20,00;Opłacona;${time}`, "Razem;1 304,55;;");
  const statement = {
    name: "wyciąg.csv",
    mimeType: "text/csv",
    buffer: iconv.encode(lines.join("\r\n"), "windows-1250"),
  };
  async function upload() {
    await page.goto("/reconciliations");
    await page.getByRole("link", { name: "Reconcile", exact: true }).click();
    await page.getByLabel("First day").fill(day);
    await page.getByLabel("Last day").fill(day);
    await page.getByLabel("Statement").setInputFiles(statement);
    await page.getByRole("button", { name: "Upload and reconcile" }).click();
  }

  await upload();
  await expect(page.getByText("This file needs a few answers")).toBeVisible();
  await expect(page.getByLabel("Id", { exact: true })).toHaveValue("Numer");
  await page.getByLabel("Currency of all rows").fill("PLN");
  await page.getByLabel("Encoding").selectOption("windows-1250");
  await page.getByLabel('"Opłacona" means').selectOption("paid");
  await expect(page.getByRole("table", { name: "As it will be read" })).toContainText("1,234.56");
  await expectAccessible(page);
  await page.getByRole("button", { name: "Reconcile" }).click();

  await expect(
    page.getByRole("table", { name: "Totals in PLN" }).getByRole("row", { name: /^Difference/ }),
  ).toContainText("19.99");
  await expect(page.getByRole("button", { name: "Sign off" })).toBeHidden();
  const report = page.url();
  await page.getByRole("link", { name: "SHORT" }).click();
  await expect(page.getByRole("row", { name: /Differs/ })).toHaveText(/Amount.*49\.99.*49\.00/);
  await expectAccessible(page);
  await page.getByRole("button", { name: "Apply" }).click();
  await expect(page.getByRole("dialog")).toContainText("0.99");
  await confirm(page, "Apply");
  await expect(page.getByText("The official record was applied, and both sides agree.")).toBeVisible();

  await page.goto(report);
  await page.getByRole("button", { name: "Apply all" }).click();
  await confirm(page, "Apply");
  await page.getByRole("link", { name: "ONLY-HERE" }).click();
  await page.getByRole("button", { name: "Adjust" }).click();
  await expect(page.getByRole("dialog").getByLabel("Amount in PLN")).toHaveValue("1.00");
  await page.keyboard.press("Escape");
  await page.getByRole("button", { name: "Accept" }).click();
  await confirm(page, "Accept", { Reason: "Our own test payment", Evidence: "Ticket 1042" });

  await page.goto(report);
  await page.getByRole("button", { name: "Sign off" }).click();
  await confirm(page, "Sign off", { Note: "In order" });
  await expect(page.getByText(/^Signed off by/)).toBeVisible();
  expect(await received(api)).toBe("1305.55");
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("link", { name: "Download report" }).click(),
  ]);
  const files = unzipSync(await readFile(await download.path()));
  expect(Buffer.from(files["statement/wyciąg.csv"]).equals(statement.buffer)).toBe(true);
  expect(strFromU8(files["gaps.csv"])).toContain("Ticket 1042");

  await upload();
  await expect(page.getByText("Every gap is closed")).toBeVisible();
});

test("finance opens a file's buckets, says what a type means, and discards the file", async ({
  product,
  api,
  page,
}) => {
  const day = new Date(Date.now() - DAY_MS).toISOString().slice(0, 10);
  const notify = await addSource(product);
  for (const id of ["SAME", "SHORT"]) await notify(id, "100.00", new Date(`${day}T12:00:00Z`));
  const rows = ["SAME,Sale,100.00", "SHORT,Sale,104.00", "OUT-1,Payout,-150.00", "LEVY-1,Levy,-1.50"];
  const file = ["Id,Type,Gross,Day", ...rows.map((row) => `${row},${day}T12:00:00Z`), "Total,,52.50,"].join("\n");
  const columns = { id: "Id", type: "Type", amount: "Gross", date: "Day" };
  const mapping = JSON.stringify({ columns, currency: "PLN", types: { Sale: "payment", Payout: "payout" } });
  const body = new FormData();
  for (const [name, value] of Object.entries({ source: "shop", from: day, to: new Date().toISOString(), mapping }))
    body.set(name, value);
  body.set("file", new Blob([file]), "statement.csv");
  const headers = { authorization: `Bearer ${product.key}` };
  const { id } = await (await fetch(`${product.url}/api/v1/reconciliations`, { method: "POST", headers, body })).json();

  await page.goto(`/reconciliations/${id}`);
  const buckets = page.getByRole("table", { name: "The file's rows" });
  await expect(buckets.getByRole("row", { name: /^The whole file/ })).toHaveText(/5.*52\.50/);
  await expectAccessible(page);
  await buckets.getByRole("button", { name: "Not placed" }).click();
  await expect(page.getByRole("table", { name: "Rows as the file has them" }).getByRole("row")).toHaveText([
    /Line.*Gross/,
    /5.*LEVY-1.*-1\.50/,
  ]);
  await expectAccessible(page);
  await page.keyboard.press("Escape");

  await page.getByRole("button", { name: "Say what they mean" }).click();
  await page.getByLabel(/"Levy"/).selectOption("fee");
  await page.getByRole("button", { name: "Reconcile" }).click();
  await expect(page.getByText("1 open gap").first()).toBeVisible();
  await expect(buckets).not.toContainText("Not placed");
  await expect.poll(async () => (await api.get("/ledger/transfers?kind=fee")).data.length).toBe(1);

  await page.getByRole("button", { name: "Discard" }).click();
  await confirm(page, "Discard", { Reason: "Another shop's statement" });
  await expect(page.getByText(/which leaves 2 open gaps/)).toBeVisible();
  await page.getByRole("link", { name: "Open the gaps" }).click();
  await page.getByRole("link", { name: "OUT-1" }).click();
  await expect(page.getByRole("row", { name: /Change to the balance/ })).toHaveText(/Not listed.*150\.00/);
  await page.getByRole("button", { name: "Apply" }).click();
  await confirm(page, "Apply");
  await expect(page.getByText("The official record was applied, and both sides agree.")).toBeVisible();
});
