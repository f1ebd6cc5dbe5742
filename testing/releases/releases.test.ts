import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { verify } from "@/lib/oversight/verification/run";
import manifest from "@/package.json" with { type: "json" };
import { readFigures } from "./figures";
import { openRelease } from "./open";
import { findMisfits } from "./stored-json";

const versions = readdirSync(import.meta.dirname).flatMap((name) => /^(.+)\.dump$/.exec(name)?.[1] ?? []);

test("this release has a dump", () => {
  expect(versions).toContain(manifest.version);
});

test.each(versions)(
  "what %s stored opens whole, verifies, and moves no money when replayed",
  async (version) => {
    const { app, figures } = await openRelease(version);

    expect(await findMisfits(app.ctx.db)).toEqual([]);
    expect(await readFigures(app)).toMatchObject(figures);
    const { results } = await verify(app.ctx, undefined, { rests: false });
    expect(results.flatMap(({ findings }) => findings)).toEqual([]);
    const [paidOut] = await app.sql`select count(*)::integer, sum(amount)::float from transfers where kind = 'payout'`;
    const payouts = await app.list("/payouts");
    expect(payouts).toHaveLength(paidOut.count);
    expect(payouts.reduce((sum, { amount }) => sum + Number(amount), 0)).toBeCloseTo(paidOut.sum);
    const count = figures["/notifications"].count;
    expect(await app.api("POST", "/replays/preview", { filter: {} })).toMatchObject({ count, effect: [] });

    const waiting = await app.list("/approvals", { status: "pending" });
    expect(waiting).not.toEqual([]);
    const approver = await app.addPerson("finance");
    for (const { id, link } of waiting) {
      expect(await app.list("/approvals", { status: "pending", link })).toContainEqual(expect.objectContaining({ id }));
      const { digest } = await approver.api("GET", `/approvals/${id}/preview`);
      expect(await approver.api("POST", `/approvals/${id}/approve`, { digest })).toMatchObject({ status: "approved" });
    }
  },
  180_000,
);
