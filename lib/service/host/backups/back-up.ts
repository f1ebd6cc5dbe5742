import { createWriteStream, existsSync } from "node:fs";
import { rename, rm } from "node:fs/promises";
import path from "node:path";
import { pipeline } from "node:stream/promises";
import { backups } from "@/db/schema/backups";
import type { Context } from "@/lib/kernel/context";
import { newId } from "@/lib/kernel/ids";
import { connectionOf, keyHash, serverMajor, startProgram } from "./programs";

/** A reconciliation's staging tables come and go, and a dump would hold them locked. */
const DUMP_OPTIONS = ["--format=custom", "--exclude-table=staging_*"];

/** Writes one consistent snapshot while the product runs. The file appears only when it is whole. */
export async function backUp(ctx: Context, file: string): Promise<{ takenAt: Date }> {
  if (existsSync(file)) throw new Error(`${file} exists already. A backup never overwrites one.`);
  if (!existsSync(path.dirname(file))) throw new Error(`There is no folder ${path.dirname(file)}.`);
  const takenAt = ctx.now();
  await ctx.db.insert(backups).values({ id: newId(takenAt), takenAt, keyHash: keyHash(ctx.settings) });

  const partial = `${file}.${process.pid}.partial`;
  const options = [...DUMP_OPTIONS, connectionOf(ctx.settings).option];
  const dump = startProgram(ctx.settings, await serverMajor(ctx.db), "pg_dump", options);
  try {
    await Promise.all([
      dump.finished,
      pipeline(dump.child.stdout, createWriteStream(partial, { mode: 0o600, flush: true })),
    ]);
    await rename(partial, file);
  } finally {
    dump.child.kill();
    await rm(partial, { force: true });
  }
  return { takenAt };
}
