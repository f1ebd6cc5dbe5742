import { createWriteStream, existsSync } from "node:fs";
import { mkdir, rename, rm, stat } from "node:fs/promises";
import path from "node:path";
import { pipeline } from "node:stream/promises";
import { eq, sql } from "drizzle-orm";
import { findHome, isAtHome, isOwn } from "@/db/home";
import { backups, type Backup } from "@/db/schema/backups";
import type { Context } from "@/lib/kernel/context";
import { HOUR_MS, later, MINUTE_MS } from "@/lib/kernel/durations";
import { newId } from "@/lib/kernel/ids";
import { errorMessage } from "@/lib/kernel/log";
import { excerpt } from "@/lib/kernel/text";
import { clientProgram } from "../postgres/binaries";
import { connectionOf, keyHash, serverMajor, startProgram } from "./programs";

const LEASE_MS = 5 * MINUTE_MS;
const LIMIT_HOURS = 12;

export type StartedBackup = Backup & { file: string };

export const partialFile = ({ id, file }: Pick<Backup, "id" | "file">): string => `${file}.${id}.partial`;

/** In quotation marks, pg_dump takes a name as it is and not as a pattern. */
const exactly = (name: string) => `"${name.replaceAll('"', '""')}"`;

/** Leaves out the host's own tables, which a restore could not make again and the user may not be allowed to read. */
async function dumpOptions(ctx: Context): Promise<string[]> {
  const schema = exactly((await findHome(ctx.db)).schema);
  const others = await ctx.db.execute<{ name: string }>(sql`
    select relname as name from pg_class
    where ${isAtHome} and relkind in ('r', 'p', 'v', 'm', 'f', 'S') and not ${isOwn}`);
  return [
    "--format=custom",
    `--lock-wait-timeout=${MINUTE_MS}`,
    `--schema=${schema}`,
    // A reconciliation's staging tables come and go, and a dump would hold them locked.
    "--exclude-table=staging_*",
    ...others.map(({ name }) => `--exclude-table=${schema}.${exactly(name)}`),
    connectionOf(ctx.settings).option,
  ];
}

/** The file appears only when it is whole. */
async function dump(ctx: Context, backup: StartedBackup, signal: AbortSignal): Promise<number> {
  await mkdir(path.dirname(backup.file), { recursive: true, mode: 0o700 });
  const program = clientProgram("pg_dump", await serverMajor(ctx.db));
  const { child, finished } = startProgram(ctx.settings, program, await dumpOptions(ctx));
  const partial = partialFile(backup);
  try {
    const out = createWriteStream(partial, { mode: 0o600, flush: true });
    await Promise.all([finished, pipeline(child.stdout, out, { signal })]);
    await rename(partial, backup.file);
    return (await stat(backup.file)).size;
  } finally {
    child.kill();
    await rm(partial, { force: true });
  }
}

export async function noteStart(ctx: Context, occasion: Backup["occasion"], file: string): Promise<StartedBackup> {
  const takenAt = ctx.now();
  const backup = {
    id: newId(takenAt),
    takenAt,
    keyHash: keyHash(ctx.settings),
    occasion,
    status: "running" as const,
    file,
    bytes: null,
    error: null,
    leaseUntil: later(takenAt, LEASE_MS),
    finishedAt: null,
  };
  await ctx.db.insert(backups).values(backup);
  return backup;
}

/** Writes one consistent snapshot while the product runs, and records how that ended. Gives the error, if any. */
export async function writeBackup(
  ctx: Context,
  backup: StartedBackup,
  stop?: AbortSignal,
): Promise<string | undefined> {
  const update = (changes: Partial<Backup>) => ctx.db.update(backups).set(changes).where(eq(backups.id, backup.id));
  const renew = () => update({ leaseUntil: later(ctx.now(), LEASE_MS) }).catch(() => {});
  const renewing = setInterval(() => void renew(), MINUTE_MS);
  const late = AbortSignal.timeout(LIMIT_HOURS * HOUR_MS);
  const outcome = await dump(ctx, backup, stop ? AbortSignal.any([stop, late]) : late).then(
    (bytes) => ({ status: "done" as const, bytes, error: undefined }),
    (cause: unknown) => ({
      status: "failed" as const,
      error: late.aborted ? `It took more than ${LIMIT_HOURS} hours.` : excerpt(errorMessage(cause), 1000),
    }),
  );
  clearInterval(renewing);
  await update({ ...outcome, finishedAt: ctx.now() });
  return outcome.error;
}

/** A backup to a file of the user's choosing. */
export async function backUp(ctx: Context, file: string): Promise<{ takenAt: Date }> {
  if (existsSync(file)) throw new Error(`${file} exists already. A backup never overwrites one.`);
  if (!existsSync(path.dirname(file))) throw new Error(`There is no folder ${path.dirname(file)}.`);
  const backup = await noteStart(ctx, "command", path.resolve(/* turbopackIgnore: true */ file));
  const error = await writeBackup(ctx, backup);
  if (error) throw new Error(error);
  return backup;
}
