import AxeBuilder from "@axe-core/playwright";
import { expect, type Page } from "@playwright/test";

export async function expectAccessible(page: Page) {
  // Contrast is misjudged while something is fading in.
  await page.waitForFunction(() =>
    document.getAnimations().every((each) => each.playState !== "running" || each.effect.getTiming().iterations > 1),
  );
  const { violations } = await new AxeBuilder({ page }).analyze();
  const found = violations.flatMap(({ id, nodes }) =>
    nodes.map((node) => `${id}: ${node.html}\n${node.failureSummary}`),
  );
  expect(found).toEqual([]);
}
