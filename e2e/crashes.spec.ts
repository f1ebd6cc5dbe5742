// The drill's demonstrations, on real processes.
import { playScene, SCENES } from "@/tools/drill/drill";
import { expect, test } from "./support/test";

for (const scene of Object.values(SCENES))
  test(scene.claim, async ({ idleProduct }) => {
    test.setTimeout(120_000);
    expect((await playScene(scene, idleProduct)).failure).toBeUndefined();
  });

test("the drill prints a report, and leaves the installation's own database alone", async ({ idleProduct }) => {
  const { code, stdout } = await idleProduct.command(["drill", "repeat"]);
  expect([code, stdout]).toEqual([
    0,
    expect.stringMatching(/PASSED {2}A repeat has one effect.*25 receipts.*1 of 1 passed/s),
  ]);
  expect(await idleProduct.sql`select from pg_tables where schemaname = 'public'`).toHaveLength(0);
});
