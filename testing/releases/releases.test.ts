import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { migrate } from "@/db/migrate";
import { loadSettings } from "@/lib/kernel/settings";
import { verify } from "@/lib/oversight/verification/run";
import { loadBackup } from "@/lib/service/host/backups/restore";
import { createScratchDatabase } from "@/tools/scratch/cluster";
import manifest from "@/package.json" with { type: "json" };
import { startApp } from "../app";
import { MIGRATIONS_FOLDER } from "../database";
import { readFigures, SAMPLE_KEY } from "./figures";
import { findMisfits } from "./stored-json";

const versions = readdirSync(import.meta.dirname).flatMap((name) => /^(.+)\.dump$/.exec(name)?.[1] ?? []);

test("this release has a dump", () => {
  expect(versions).toContain(manifest.version);
});

test.each(versions)(
  "what %s stored opens whole, verifies, and moves no money when replayed",
  async (version) => {
    const stem = path.join(import.meta.dirname, version);
    const { publicUrl, figures } = JSON.parse(readFileSync(`${stem}.json`, "utf8"));
    const database = await createScratchDatabase(process.env.QUITTANCE_TEST_DATABASE_URL);
    const env = {
      DATABASE_URL: database.databaseUrl,
      QUITTANCE_SECRET_KEY: SAMPLE_KEY,
      QUITTANCE_PUBLIC_URL: publicUrl,
    };
    const now = await loadBackup(loadSettings(env), `${stem}.dump`);
    await migrate(database.databaseUrl, MIGRATIONS_FOLDER);
    const app = await startApp({ database, now, env });

    expect(await findMisfits(app.ctx.db)).toEqual([]);
    expect(await readFigures(app)).toMatchObject(figures);
    const { results } = await verify(app.ctx, undefined, { rests: false });
    expect(results.flatMap(({ findings }) => findings)).toEqual([]);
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
