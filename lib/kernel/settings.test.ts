import { expect, test } from "vitest";
import { loadLaunchSettings, loadSettings } from "./settings";

test("with nothing set, it listens on loopback only and runs a worker", () => {
  expect(loadLaunchSettings({ PORT: "", DATABASE_URL: "" })).toMatchObject({
    host: "127.0.0.1",
    publicUrl: "http://127.0.0.1:3000",
    databaseUrl: undefined,
    worker: true,
    privateHosts: [],
  });
});

test.each([
  ["PORT", "http"],
  ["PORT", "70000"],
  ["DATABASE_URL", "mysql://user:hunter2@host/db"],
  ["QUITTANCE_PUBLIC_URL", "pay.example.com"],
  ["QUITTANCE_PUBLIC_URL", "https://example.com/pay"],
  ["QUITTANCE_SECRET_KEY", "hunter2"],
  ["QUITTANCE_ADMIN_KEY", "k".repeat(32)],
  ["QUITTANCE_ADMIN_EMAIL", "admin"],
  ["QUITTANCE_WORKER", "false"],
  ["QUITTANCE_POOL_SIZE", "0"],
  ["QUITTANCE_PRIVATE_HOSTS", "localhost:4000"],
  ["QUITTANCE_PRIVATE_HOSTS", "app, http://10.0.0.5"],
  ["QUITTANCE_PRIVATE_HOSTS", "10.0.0.0/8"],
])("%s=%s is refused by name, without quoting a secret", (name, value) => {
  expect(() => loadLaunchSettings({ [name]: value })).toThrow(new RegExp(`^${name} (?!.*hunter2)`));
});

test("a database of one's own needs a key", () => {
  expect(() => loadSettings({ DATABASE_URL: "postgres://host/db" })).toThrow("QUITTANCE_SECRET_KEY is required");
});

test("private hosts are names or addresses of either family", () => {
  const { privateHosts } = loadLaunchSettings({ QUITTANCE_PRIVATE_HOSTS: "My_App.internal, 10.0.0.5,::1,[fd00::5]," });
  expect(privateHosts).toEqual(["my_app.internal", "10.0.0.5", "::1", "[fd00::5]"]);
});
