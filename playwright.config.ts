import { existsSync } from "node:fs";
import path from "node:path";
import { defineConfig } from "@playwright/test";

const BROWSER_NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];

/** Without either, Playwright falls back to its own download, and says how to get it. */
function findChromium(): string | undefined {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  const onPath = BROWSER_NAMES.flatMap((name) => folders.map((folder) => path.join(folder, name)));
  const macApplication = "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome";
  return process.env.QUITTANCE_CHROMIUM || [...onPath, macApplication].find((file) => existsSync(file));
}

export default defineConfig({
  testDir: "e2e",
  globalSetup: "./testing/global-setup.ts",
  tsconfig: "./tsconfig.json",
  workers: 1,
  forbidOnly: true,
  timeout: 90_000,
  expect: { timeout: 15_000 },
  reporter: "list",
  use: {
    actionTimeout: 15_000,
    viewport: { width: 1440, height: 900 },
    locale: "en-GB",
    screenshot: "only-on-failure",
    contextOptions: { reducedMotion: "reduce" },
    launchOptions: { executablePath: findChromium(), args: ["--disable-quic"] },
  },
});
