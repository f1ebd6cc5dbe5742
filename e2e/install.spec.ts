import { chownSync, copyFileSync, readdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { expect } from "@playwright/test";
import { test } from "./support/data-folder";
import { addShop } from "./support/payments";
import { PASSWORD } from "./support/people";
import { ROOT } from "./support/processes";

const NOBODY = 65_534;
const INSTALL_LIMIT_MS = 10 * 60_000;

/** The address of every page, with a made-up value for each parameter. */
const pages = readdirSync(path.join(ROOT, "app"), { recursive: true, encoding: "utf8" })
  .filter((file) => path.basename(file) === "page.tsx")
  .map((file) => `/${file.replace(/\(\w+\)\/|\/?page\.tsx/g, "").replace(/\[.+?\]/g, "x")}`);

const AN_APP = `import { createClient, type Payment } from "quittance/client";
export async function amounts(url: string, key: string): Promise<string[]> {
  const payments: Payment[] = (await createClient({ url, key }).payments.list({ status: "paid" })).data;
  return payments.map(({ amount }) => amount);
}`;

test("the tarball installs in an empty folder, books a payment and serves every page, for an ordinary user", async ({
  home,
  page,
  request,
}) => {
  test.setTimeout(INSTALL_LIMIT_MS);
  const npm = async (args: string[], cwd = home.folder) => {
    const result = await home.run(["npm", ...args], {}, { cwd }).exited;
    expect(result.code, result.stderr).toBe(0);
  };
  await npm(["pack", "--pack-destination", home.folder], ROOT);
  const [tarball] = readdirSync(home.folder);
  writeFileSync(path.join(home.folder, "package.json"), "{}");
  await npm(["install", "--prefer-offline", "--no-audit", "--no-fund", `./${tarball}`]);

  // Root's own Node may stand where nobody else can reach it.
  const isRoot = process.getuid() === 0;
  if (isRoot) {
    copyFileSync(process.execPath, path.join(home.folder, "node"));
    chownSync(home.folder, NOBODY, NOBODY);
  }
  const user = isRoot ? { uid: NOBODY, gid: NOBODY } : {};
  const env = isRoot ? { HOME: home.folder, PATH: `${home.folder}:/usr/bin:/bin` } : {};
  const server = await home.start(env, [path.join(home.folder, "node_modules/.bin/quittance"), "start"], user);

  const shop = await addShop(home);
  expect(await shop.pay()).toBe(200);
  await shop.expectReceived("10.00");

  writeFileSync(path.join(home.folder, "app.mts"), AN_APP);
  const compiler = [process.execPath, path.join(ROOT, "node_modules/typescript/bin/tsc")];
  const compiled = await home.run(
    [...compiler, "--strict", "--module", "nodenext", "app.mts"],
    {},
    { cwd: home.folder },
  ).exited;
  expect(compiled.code, compiled.stdout).toBe(0);
  const script = `import { amounts } from "./app.mjs"; console.log(await amounts("${home.url}", "${home.key}"))`;
  const used = await home.run([process.execPath, "--input-type=module", "-e", script], {}, { cwd: home.folder }).exited;
  expect(used.stdout, used.stderr).toContain("10.00");

  const { link } = await home.api.post("/people", { email: "vera@example.com", role: "viewer" });
  const joining = { token: new URL(link).hash.slice(1), name: "Vera", password: PASSWORD };
  await expect(await request.post(`${home.url}/api/auth/join`, { data: joining })).toBeOK();
  const assets = new Set<string>();
  for (const address of pages) {
    const reply = await request.get(home.url + address, { maxRedirects: 0 });
    expect(`${address} ${reply.status()}`).toBe(`${address} 200`);
    for (const [asset] of (await reply.text()).matchAll(/\/_next\/static\/[^"\\)]+/g)) assets.add(asset);
  }
  for (const asset of assets) expect((await fetch(home.url + asset, { method: "HEAD" })).status, asset).toBe(200);
  await page.goto(`${home.url}/inbox`);
  await expect(page.getByRole("button", { name: "Sign in" })).toBeVisible();

  const { code, stderr } = await server.stop();
  expect([code, stderr]).toEqual([0, expect.not.stringMatching(/error/i)]);
});
