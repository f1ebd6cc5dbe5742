import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { expect } from "@playwright/test";
import { paymenticPaid } from "@/lib/providers/paymentic/samples";
import { runningPostmaster } from "@/lib/service/host/postgres/postmaster";
import { clusterFolder } from "@/lib/service/host/postgres/private-cluster";
import { freePort } from "@/tools/scratch/launch";
import { test } from "./support/data-folder";
import { addShop } from "./support/payments";
import { QUITTANCE, ROOT } from "./support/processes";

const postmaster = (home) => runningPostmaster(clusterFolder(home.dataDir));

test("npm start prints the address and a link for the first admin, and SIGTERM stops all of it", async ({ home }) => {
  const unattended = { QUITTANCE_ADMIN_EMAIL: "", QUITTANCE_ADMIN_KEY: "", QUITTANCE_DATA_DIR: home.dataDir };
  const server = await home.start(unattended, ["npm", "start"], { cwd: ROOT });
  await server.printed(`${home.url}/join#`);
  expect((await fetch(`${home.url}/api/health`)).status).toBe(200);
  expect((await server.stop()).code).toBe(0);
  expect(postmaster(home)).toBeUndefined();
});

test("a start after a crash finds what was acknowledged, whether or not the database died too", async ({ home }) => {
  let server = await home.start({ QUITTANCE_WORKER: "off" });
  const shop = await addShop(home);
  for (const databaseDies of [false, true]) {
    expect(await shop.pay()).toBe(200);
    await server.stop("SIGKILL");
    if (databaseDies) process.kill(postmaster(home).pid, "SIGKILL");
    server = await home.start({ QUITTANCE_WORKER: databaseDies ? "on" : "off" });
  }
  await shop.expectReceived("20.00");
  await server.stop();
  expect(postmaster(home)).toBeUndefined();
});

test("several processes start and migrate at once, and any of them may leave first", async ({ home }) => {
  const otherPort = await freePort();
  const [first, other, worker] = await Promise.all([
    home.start({ QUITTANCE_WORKER: "off" }),
    home.start({ QUITTANCE_WORKER: "off", PORT: String(otherPort) }),
    home.start({}, [...QUITTANCE, "worker"]),
  ]);
  const shop = await addShop(home);
  const repeated = paymenticPaid("10.00");
  expect(await Promise.all([shop.pay(repeated), shop.pay(repeated, `http://127.0.0.1:${otherPort}`)])).toEqual([
    200, 200,
  ]);
  await other.stop();
  await shop.expectReceived("10.00");
  await Promise.all([first.stop(), worker.stop()]);
  expect(postmaster(home)).toBeUndefined();
});

test("a start that cannot work names the setting, and leaves nothing running", async ({ home }) => {
  const fails = async (settings, words) =>
    expect(await home.command(["start"], settings)).toMatchObject({ code: 1, stderr: expect.stringContaining(words) });
  const server = await home.start();
  await fails({}, "another program is using that port");
  await server.stop();
  await fails({ PORT: "eighty" }, "PORT must be");
  await fails({ QUITTANCE_SECRET_KEY: "x".repeat(32) }, "QUITTANCE_SECRET_KEY is not the key");
  const nowhere = `postgres://me@127.0.0.1:${await freePort()}/none`;
  await fails({ DATABASE_URL: nowhere, QUITTANCE_SECRET_KEY: "x".repeat(32) }, "DATABASE_URL cannot be used");
  expect(postmaster(home)).toBeUndefined();
});

test("a backup restores into a new folder, paused, and says what window was lost", async ({ home }) => {
  const server = await home.start();
  const shop = await addShop(home);
  const [before, after] = [paymenticPaid("10.00"), paymenticPaid("5.00")];
  await shop.pay(before);
  const { takenAt, key } = JSON.parse((await home.command(["backup", "books.dump", "--json"])).stdout);
  expect((await home.command(["backup", "books.dump"])).stderr).toContain("exists already");
  await shop.pay(after);
  await server.stop();

  const elsewhere = { QUITTANCE_DATA_DIR: path.join(home.folder, "restored") };
  const restore = (file, args, more = {}) => home.command(["restore", file, ...args], { ...elsewhere, ...more });
  expect((await restore("books.dump", [])).stderr).toContain("needs the backup's secret key");
  expect((await restore("books.dump", [], { QUITTANCE_SECRET_KEY: "x".repeat(32) })).stderr).toContain(
    "not the secret key",
  );
  const whole = readFileSync(path.join(home.folder, "books.dump"));
  writeFileSync(path.join(home.folder, "cut.dump"), whole.subarray(0, -200));
  expect((await restore("cut.dump", ["--key-file", key])).stderr).toContain("Nothing was restored");

  const restored = await restore("books.dump", ["--key-file", key, "--json"]);
  expect(JSON.parse(restored.stdout)).toMatchObject({ lostFrom: takenAt });
  expect((await restore("books.dump", ["--key-file", key])).stderr).toContain("not empty");

  await home.start(elsewhere);
  await shop.expectReceived("10.00");
  expect(await home.api.get("/outbox")).toMatchObject({ paused: true });
  expect(await home.api.list("/exceptions", { status: "open" })).toMatchObject([{ kind: "restored" }]);
  await Promise.all([shop.pay(before), shop.pay(after)]);
  await shop.expectReceived("15.00");
});
