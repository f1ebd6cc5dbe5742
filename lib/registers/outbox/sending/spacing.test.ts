import { expect, onTestFinished, test, vi } from "vitest";
import { seededRandom } from "@/lib/providers/sampling/random";
import { Spacing } from "./spacing";

test.each([30, 300, 1000])("with late timers, a limit of %i is nearly reached and never passed", async (limit) => {
  const random = seededRandom(limit);
  let now = 0;
  const clock = vi.spyOn(performance, "now").mockImplementation(() => now);
  onTestFinished(() => clock.mockRestore());
  const pause = async (ms) => {
    now += ms + random.below(random.chance(0.05) ? 15 : 3);
  };
  const starts = [];
  await new Promise((done) => {
    const launch = () => {
      if (now > 5000) return done();
      while (!spacing.inGap) {
        starts.push(now);
        spacing.afterStart(limit);
      }
    };
    const spacing = new Spacing({ pause }, launch);
    launch();
  });
  expect(starts.length).toBeGreaterThan(5 * limit * 0.95);
  expect(starts.filter((at, index) => starts[index + limit] - at < 1000)).toEqual([]);
});
