import fc from "fast-check";
import { expect, test } from "vitest";
import { submitRecords } from "@/lib/intake/inbox/submit";
import { transaction } from "@/lib/kernel/context";
import { anyFact } from "@/testing/any-fact";
import { startDeciding } from "@/testing/decisions";

const PAYMENTS = 1000;

test("the checks agree with booking about payments whose facts contradict each other in any way", async () => {
  const app = await startDeciding();
  await app.bill("x", "100.00");
  await app.bill("y", "100.00", { currency: "EUR" });
  const histories = fc.sample(fc.array(anyFact, { minLength: 2, maxLength: 10 }), { seed: 1, numRuns: PAYMENTS });
  const records = histories.map((facts, index) => ({
    recordId: `P${index}`,
    type: "record.payment",
    record: {},
    reading: { payment: { id: `P${index}`, facts } },
  }));
  const [source] = await app.sql`select id from sources`;
  await transaction(app.ctx, (tx) => submitRecords(tx, source, "file", records));
  await app.drainInbox();
  const [{ paid }] = await app.sql`select count(*)::integer as paid from payments where received > 0`;
  expect(paid).toBeGreaterThan(PAYMENTS / 10);
  await app.expectProof();
});
