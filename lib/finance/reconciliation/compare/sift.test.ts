import fc from "fast-check";
import { expect, test } from "vitest";
import { submitRecords } from "@/lib/intake/inbox/submit";
import { transaction } from "@/lib/kernel/context";
import { newId } from "@/lib/kernel/ids";
import type { Fact } from "@/lib/providers/contract/facts";
import { PROCESSING_FEE_ID } from "@/lib/providers/toolkit/fees";
import { findSource } from "@/lib/registers/sources/find";
import { startApp } from "@/testing/app";
import { judge } from "./judge";
import { loadOurs, type Terms } from "./sides";
import { gatherSuspects, sift, suspectsIn } from "./sift";
import { stage, stagingOf, writeEntry } from "./staging";

const [FROM, INSIDE, TO] = ["01T00", "01T12", "02T00"].map((time) => Date.parse(`2026-12-${time}:00:00Z`));
const [BEFORE, NOW] = [FROM - 86_400_000, TO + 86_400_000];
const terms: Terms = { origin: "file", from: FROM, to: TO, asOf: NOW, lists: ["payment", "refund"] };

/** Mostly the first, so that many cases agree and many differ in just one thing. */
const usually = <T>(usual: T, ...others: T[]) =>
  fc.oneof({ weight: 6, arbitrary: fc.constant(usual) }, { weight: 1, arbitrary: fc.constantFrom(...others) });

const side = {
  status: usually("paid", "pending", "failed", "authorized", "canceled"),
  currency: usually("EUR", "PLN"),
  amount: usually("10.00", "10", "10.01"),
  refunded: usually(undefined, "0", "3"),
  fee: usually(undefined, "0", "0.30", "0.40"),
  at: usually(INSIDE, BEFORE, FROM, TO),
};
const booked = fc.record({ ...side, received: usually(undefined, "7"), feeId: usually(PROCESSING_FEE_ID, "other") });
const listed = fc.record({ ...side, kind: usually("payment", "capture", "refund", "dispute") });
const anyCase = fc.record({
  ours: fc.option(booked, { freq: 10 }),
  rows: usually(1, 0, 2).chain((length) => fc.array(listed, { minLength: length, maxLength: length })),
});

function factsOf({ status, currency, amount, received, refunded, fee, feeId, at }): Fact[] {
  const part = (kind, id, amount): Fact[] => (amount ? [{ kind, id, amount, moved: true, stage: 0, at }] : []);
  return [
    { kind: "status", status, currency, amount, received, at },
    ...part("refund", "r", refunded),
    ...part("fee", feeId, fee),
  ];
}

test("the judge finds nothing to raise or book in a payment that the sift lets pass", async () => {
  const app = await startApp({ now: new Date(NOW).toISOString() });
  const source = await findSource(app.ctx, (await app.addSource("paymentic")).slug);
  let line = 0;
  const cases = fc.sample(anyCase, { seed: 20_270_104, numRuns: 1500 }).map(({ ours, rows }, index) => {
    const id = `P${index}`;
    const entries = rows.map(({ at, ...row }) => ({
      ...row,
      line: ++line,
      externalId: id,
      refunded: row.kind === "payment" ? row.refunded : undefined,
      feeCurrency: row.fee && row.currency,
      when: { from: at, to: at },
    }));
    return { id, ours, entries };
  });
  const records = cases.flatMap(({ id, ours }) =>
    ours
      ? { recordId: id, type: "record.payment", record: id, reading: { payment: { id, facts: factsOf(ours) } } }
      : [],
  );
  await transaction(app.ctx, (tx) => submitRecords(tx, source, "pull", records));
  await app.drainInbox();

  const inRange = (at: number) => at >= FROM && at < TO;
  const leaseId = newId(app.ctx.now());
  async function* write(lines) {
    for (const entry of cases.flatMap(({ entries }) => entries)) writeEntry(lines, entry, inRange(entry.when.from));
    yield lines;
  }
  await stage(app.ctx, leaseId, write);
  await sift(app.ctx, stagingOf(leaseId), source.id, terms, { hasAliases: false });
  await gatherSuspects(app.ctx, stagingOf(leaseId));
  const suspects = new Set<string>();
  for await (const batch of suspectsIn(app.ctx, stagingOf(leaseId), 1000))
    batch.forEach(({ key }) => suspects.add(key));

  const ids = cases.map(({ id }) => id);
  const oursFor = await loadOurs(app.ctx, source, ids);
  const passed = cases.filter(
    ({ id, ours, entries }) =>
      !suspects.has(id) && (entries.some(({ when }) => inRange(when.from)) || inRange(ours?.at)),
  );
  const missed = passed.filter(({ id, entries }) => {
    const { gap, listedTwice, unlisted, feeRecords } = judge(
      source,
      id,
      { ...terms, entries, records: [] },
      oursFor(id),
    );
    return gap || listedTwice || unlisted.length + feeRecords.length > 0;
  });
  expect(missed).toEqual([]);
  // A sift that suspects everything would be right, and take minutes for a large file.
  expect(passed.length).toBeGreaterThan(cases.length / 10);
  expect(suspects.size).toBeGreaterThan(cases.length / 10);
});
