import fs from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import postgres from "postgres";
import { expect, onTestFinished, test } from "vitest";
import { openInstallation, secretKeyFile } from "./installation";
import { runningPostmaster } from "./postmaster";
import { clusterFolder } from "./private-cluster";

/** Inside a folder that only this user can enter, as a home folder is. */
function newDataDir(name = "data") {
  const parent = fs.mkdtempSync(path.join(tmpdir(), "quittance-"));
  onTestFinished(() => fs.rmSync(parent, { recursive: true }));
  return path.join(parent, name);
}

const open = (dataDir) => openInstallation({ QUITTANCE_DATA_DIR: dataDir, QUITTANCE_LOG_LEVEL: "silent" });

async function query({ settings }, text) {
  const sql = postgres(settings.databaseUrl);
  return sql.unsafe(text).finally(() => sql.end());
}

test("starts that come together share one cluster and one key, and the last to leave stops it", async () => {
  const dataDir = newDataDir(`a long, odd: path ${"x".repeat(100)}`);
  const [first, second, third] = await Promise.all([open(dataDir), open(dataDir), open(dataDir)]);
  expect(new Set([first, second, third].map(({ settings }) => settings.secretKey)).size).toBe(1);
  await query(first, "create table kept as select 1 as n");
  await Promise.all([first.release(), second.release()]);
  expect(await query(third, "select n from kept")).toEqual([{ n: 1 }]);
  await third.release();
  expect(runningPostmaster(clusterFolder(dataDir))).toBeUndefined();
});

test("it is durable, folds any letter's case, and is closed to other users", async () => {
  const dataDir = newDataDir();
  const installation = await open(dataDir);
  const [settings] = await query(
    installation,
    `select current_setting('fsync') as fsync, current_setting('synchronous_commit') as commit,
      current_setting('listen_addresses') as tcp, lower('Ż') as letter`,
  );
  await installation.release();
  expect(settings).toEqual({ fsync: "on", commit: "on", tcp: "", letter: "ż" });
  for (const file of [dataDir, clusterFolder(dataDir), secretKeyFile(dataDir)])
    expect(fs.statSync(file).mode & 0o077).toBe(0);
});

test("a killed database comes back by itself, with what was committed", async () => {
  const dataDir = newDataDir();
  const installation = await open(dataDir);
  onTestFinished(() => installation.release());
  await query(installation, "create table kept as select 1 as n");
  const { pid } = runningPostmaster(clusterFolder(dataDir));
  process.kill(pid, "SIGKILL");
  await expect.poll(() => runningPostmaster(clusterFolder(dataDir))?.pid ?? pid).not.toBe(pid);
  await expect.poll(() => query(installation, "select n from kept")).toEqual([{ n: 1 }]);
});

test("a lock file left by a power cut is cleared, even if its id now belongs to another program", async () => {
  const dataDir = newDataDir();
  const pidFile = path.join(clusterFolder(dataDir), "postmaster.pid");
  const before = await open(dataDir);
  const left = fs.readFileSync(pidFile, "utf8").replace(/^\d+/, String(process.pid));
  await before.release();
  fs.writeFileSync(pidFile, left);

  const after = await open(dataDir);
  onTestFinished(() => after.release());
  expect(await query(after, "select 1 as n")).toEqual([{ n: 1 }]);
});

test("data whose key file is lost is not given a new key", async () => {
  const dataDir = newDataDir();
  await (await open(dataDir)).release();
  fs.rmSync(secretKeyFile(dataDir));
  await expect(open(dataDir)).rejects.toThrow("QUITTANCE_SECRET_KEY is not set");
});
