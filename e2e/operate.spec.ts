import { once } from "node:events";
import { request } from "node:http";
import { connect, createServer } from "node:net";
import path from "node:path";
import postgres from "postgres";
import { paymenticPaid } from "@/lib/providers/paymentic/samples";
import { createScratchDatabase } from "@/tools/scratch/cluster";
import { addShop } from "./support/payments";
import { PASSWORD, signIn } from "./support/people";
import { ROOT } from "./support/processes";
import { ADMIN_EMAIL } from "./support/product";
import { expect, expectAccessible, test } from "./support/test";

const statusOf = async (url: string) => (await fetch(url).catch(() => undefined))?.status;

/** Stands between the product and its database, so that the test can take that away. */
async function relayTo(databaseUrl: string) {
  const { path: socketPath, host, port } = postgres(databaseUrl).options;
  const sockets = new Set();
  const server = createServer((near) => {
    const far = socketPath ? connect(socketPath) : connect(port[0], host[0]);
    for (const socket of [near, far]) sockets.add(socket.on("error", () => {}));
    near.pipe(far).pipe(near);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const relayPort = server.address().port;
  const url = Object.assign(new URL(databaseUrl), { host: `127.0.0.1:${relayPort}`, search: "" });
  return {
    databaseUrl: url.href,
    cut() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
    mend: () => once(server.listen(relayPort, "127.0.0.1"), "listening"),
  };
}

test("a database outage gives 503, and service resumes by itself", async ({ idleProduct: product }) => {
  const relay = await relayTo(product.env.DATABASE_URL);
  const server = await product.startServer({ DATABASE_URL: relay.databaseUrl });
  const shop = await addShop(product);
  expect(await shop.pay()).toBe(200);
  await shop.expectReceived("10.00");

  relay.cut();
  const retried = paymenticPaid("5.00");
  const during = [shop.pay(retried), statusOf(`${product.url}/api/health`), product.api.call("GET", "/sources")];
  expect(await Promise.all(during)).toMatchObject([503, 503, { status: 503 }]);

  await relay.mend();
  await expect.poll(() => shop.pay(retried)).toBe(200);
  await expect.poll(() => statusOf(`${product.url}/api/health`)).toBe(200);
  await shop.expectReceived("15.00");
  await server.stop();
  relay.cut();
});

test("SIGTERM finishes a request in flight; the log has one line for it, and no secret or payload", async ({
  idleProduct: product,
}) => {
  const server = await product.startServer();
  const shop = await addShop(product);
  const { headers, body } = paymenticPaid("10.00", { externalReferenceId: "private-order" })(shop.secret);
  const sent = request(`${product.url}/api/hooks/shop`, {
    method: "POST",
    headers: { ...headers, expect: "100-continue" },
  });
  await once(sent, "continue");
  server.signal("SIGTERM");
  await server.printed("draining");
  expect(await statusOf(`${product.url}/api/health`)).toBeUndefined();

  const [reply] = await once(sent.end(body), "response");
  expect(reply.resume().statusCode).toBe(200);
  const { code, stdout } = await server.exited;
  expect(code).toBe(0);
  expect(await product.sql`select from notifications`).toHaveLength(1);
  const lines = stdout
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(lines.filter(({ msg }) => msg === "receipt")).toMatchObject([{ source: "shop", receipt: "first" }]);
  for (const hidden of [shop.secret, product.key, headers["x-paymentic-signature"], "private-order"])
    expect(product.log()).not.toContain(hidden);
});

test("plain `next start` takes in, books through the background route, and serves pages", async ({
  idleProduct: product,
  browser,
}) => {
  const next = [process.execPath, path.join(ROOT, "node_modules/next/dist/bin/next"), "start", "-H", "127.0.0.1"];
  const server = product.run(next, { NEXT_TELEMETRY_DISABLED: "1" }, { cwd: ROOT });
  await server.printed(`${product.url}/join#`);
  const shop = await addShop(product);
  expect(await shop.pay()).toBe(200);
  const tooLarge = await fetch(`${product.url}/api/hooks/shop`, { method: "POST", body: Buffer.alloc(2 ** 20 + 1) });
  expect(tooLarge.status).toBe(413);
  expect(await shop.received()).toBeUndefined();
  await fetch(`${product.url}/api/process`, { headers: { authorization: `Bearer ${product.key}` } });
  expect(await shop.received()).toBe("10.00");

  const page = await browser.newPage();
  await signIn(product, page.context(), ADMIN_EMAIL);
  expect(await (await page.goto(`${product.url}/payments`)).text()).toMatch(/<table.*10\.00.*<\/table>/s);
  await expect(page.getByRole("table")).toContainText("10.00");
  await page.close();
});

test("behind a TLS proxy, links use the public address, cookies are secure and pages have a policy", async ({
  idleProduct: product,
}) => {
  const origin = "https://pay.example.com";
  await product.startServer({ QUITTANCE_PUBLIC_URL: origin, QUITTANCE_TRUSTED_PROXIES: "1" });
  const reset = await product.command(["reset-admin", "owner@example.com", "--json"], { QUITTANCE_PUBLIC_URL: origin });
  const [address, token] = JSON.parse(reset.stdout).link.split("#");
  expect(address).toBe(`${origin}/join`);

  const post = (route, data, headers) =>
    fetch(product.url + route, {
      method: "POST",
      headers: { "content-type": "application/json", "x-forwarded-for": "198.51.100.7", ...headers },
      body: JSON.stringify(data),
    });
  const joined = await post("/api/auth/join", { token, name: "Owner", password: PASSWORD }, { origin });
  const [cookie, ...attributes] = joined.headers.getSetCookie()[0].split("; ");
  expect(attributes).toEqual(expect.arrayContaining(["Secure", "HttpOnly", "SameSite=Lax"]));
  const source = { slug: "shop", provider: "paymentic", mode: "test", secret: "s".repeat(64) };
  expect((await post("/api/v1/sources", source, { cookie, origin: "https://other.example" })).status).toBe(403);
  const added = await post("/api/v1/sources", source, { cookie, origin });
  expect(await added.json()).toMatchObject({ url: `${origin}/api/hooks/shop` });

  const { headers } = await fetch(`${product.url}/sign-in`);
  expect(headers.get("strict-transport-security")).toContain("max-age");
  expect(headers.get("content-security-policy")).toMatch(/script-src 'self' 'nonce-[^']+'; .*frame-ancestors 'none'/);
});

test("after a restore by other means, one command pauses what would charge or send again", async ({ product }) => {
  const { stdout } = await product.command(["restored", "--as-of", "2026-12-31T09:00:00+01:00"]);
  expect(stdout).toContain("from 2026-12-31T08:00:00.000Z");
  expect([...(await product.sql`select from company where top_ups_stopped and outbox_paused`)]).toHaveLength(1);
  expect(await product.api.list("/exceptions", { status: "open" })).toMatchObject([{ kind: "restored" }]);
});

test("with DATABASE_URL, an empty database is not verified or backed up, but takes a restore", async ({
  product,
}, info) => {
  const empty = await createScratchDatabase(process.env.QUITTANCE_TEST_DATABASE_URL);
  const there = { DATABASE_URL: empty.databaseUrl };
  const file = info.outputPath("books.dump");
  for (const args of [["verify"], ["backup", file]]) {
    const stderr = expect.stringContaining("holds no Quittance data");
    expect(await product.command(args, there)).toMatchObject({ code: 1, stderr });
  }
  expect(await product.command(["backup", file])).toMatchObject({ code: 0 });
  expect(await product.command(["restore", file], there)).toMatchObject({ code: 0 });
  expect(await product.command(["verify"], there)).toMatchObject({ code: 0 });
  await empty.remove();
});

test("an admin sets a source's retention, and erases a customer", async ({ product, page }) => {
  const shop = await addShop(product);
  await shop.pay(paymenticPaid("10.00", { externalReferenceId: "order-1" }));
  await shop.expectReceived("10.00");
  await page.goto("/sources/shop?tab=settings");
  await page.getByRole("button", { name: "Change period" }).click();
  await page.getByLabel("Days").fill("30");
  await page.getByRole("dialog").getByRole("button", { name: "Save" }).click();
  await expect(page.getByText("expire after 30 days")).toBeVisible();

  await page.getByRole("button", { name: "Erase a customer" }).click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Payments").fill("order-1");
  await dialog.getByLabel("Reason").fill("Request 7");
  await expectAccessible(page);
  await dialog.getByRole("button", { name: "Erase permanently" }).click();
  await expect(page.getByRole("row", { name: /Request 7/ })).toContainText("Done");
  expect(await product.sql`select from receipts where body is not null`).toHaveLength(0);
});

test("the reference finds an operation and a message, and asks nothing of any other host", async ({
  product,
  page,
}) => {
  const origins = new Set();
  page.on("request", (sent) => origins.add(new URL(sent.url()).origin));
  await page.goto("/reference");
  await page.getByRole("combobox", { name: "Group" }).selectOption("Top-ups");
  await expect(page.getByRole("main").getByRole("heading", { level: 2 })).toHaveText(["Top-ups"]);
  await expect(page).toHaveURL(/group=/);
  await page.getByRole("combobox", { name: "Group" }).selectOption("");
  await expect(page).not.toHaveURL(/group=/);
  await page.getByRole("searchbox").fill("notifications replay");
  await page.getByRole("button", { name: "/notifications/{id}/replay" }).click();
  await expect(page.getByText(`curl -X POST '${product.url}/api/v1/notifications/<id>/replay'`)).toBeVisible();
  await expectAccessible(page);
  await page.getByRole("searchbox").fill("payment.paid");
  await page.getByRole("button", { name: "payment.paid" }).click();
  await expect(page.getByText("webhook-signature")).toBeVisible();
  expect([...origins]).toEqual([product.url]);
});
