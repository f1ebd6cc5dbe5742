import { defineConfig } from "vitest/config";

export default defineConfig({
  resolve: { alias: { "@": import.meta.dirname } },
  test: {
    include: ["{cli,components,db,lib,server,testing,tools}/**/*.test.ts"],
    // Each test has a database and a server of its own, and loading the product again for each file doubles the time.
    isolate: false,
    maxWorkers: 3,
    globalSetup: "testing/global-setup.ts",
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 20_000, interval: 25 } },
  },
});
