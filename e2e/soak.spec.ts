import { mkdirSync } from "node:fs";
import { expect, test } from "@playwright/test";
import { copyWithoutGuard, GUARDS } from "./soak/guards";
import { SHORT_RUN, soak } from "./soak/soak";

test("under faults, nothing acknowledged is lost or doubled, and no message is out of order", async () => {
  test.setTimeout(600_000);
  const { findings, traffic, faults, recovered } = await soak(SHORT_RUN);
  expect(findings).toEqual({});
  expect(traffic.notifications).toBe(SHORT_RUN.notifications);
  expect(Object.values(traffic)).not.toContain(0);
  const hits = Object.values(faults).reduce((sum, { hit }) => sum + hit, 0);
  expect(hits).toBeGreaterThan(SHORT_RUN.faults / 2);
  expect(recovered["requests sent again"]).toBeGreaterThan(0);
});

test("every guard that the soak can remove is still where it looks for it", ({}, testInfo) => {
  for (const name of Object.keys(GUARDS)) {
    mkdirSync(testInfo.outputPath(name));
    expect(() => copyWithoutGuard(name, testInfo.outputPath(name))).not.toThrow();
  }
});
