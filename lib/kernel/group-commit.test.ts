import { expect, onTestFinished, test, vi } from "vitest";
import { groupCommit } from "./group-commit";

const limits = { maxItems: 3, weigh: () => 1, maxBatchWeight: 10, maxQueueWeight: 5 };

test("items share bounded batches, and what the queue cannot hold is refused at once", async () => {
  const batches = [];
  const submit = groupCommit({ ...limits, write: async (items) => batches.push(items) && items });
  const results = await Promise.allSettled([1, 2, 3, 4, 5, 6].map(submit));
  expect(batches).toEqual([
    [1, 2, 3],
    [4, 5],
  ]);
  expect(results.map(({ value, reason }) => value ?? reason.status)).toEqual([1, 2, 3, 4, 5, 503]);
});

test("a write that never answers fails, and the next one goes ahead", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
  const submit = groupCommit({
    ...limits,
    write: (items) => (items[0] === 1 ? new Promise(() => {}) : Promise.resolve(items)),
  });
  const hung = submit(1).catch((error) => error.message);
  await new Promise(setImmediate);
  const next = submit(2);
  vi.runAllTimers();
  expect([await hung, await next]).toEqual(["The database did not answer in time.", 2]);
});
