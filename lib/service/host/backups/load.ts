import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { readMigrationFiles, type MigrationMeta } from "drizzle-orm/migrator";
import { withholdFromVisitors } from "@/db/anonymous-grants";
import { connect } from "@/db/client";
import { findHome, ownNames } from "@/db/home";
import type { Settings } from "@/lib/kernel/settings";
import { newestClientProgram } from "../postgres/binaries";
import { ownContents, type Contents } from "./contents";
import { connectionOf, keyHash, startProgram } from "./programs";
import { fitScript, type Move } from "./script";

const WRONG_KEY = "This is not the secret key that the backup was made with.";
const LATER_RELEASE = "The backup is from a later or different release of Quittance. Restore it with that release.";
const NEWER_CLIENT = "A later PostgreSQL's pg_dump wrote it. Install that version's client programs.";

async function readContents(settings: Settings, file: string, migrations: MigrationMeta[]): Promise<Contents> {
  const { child, finished } = startProgram(settings, newestClientProgram("pg_restore"), ["--list", "--", file]);
  const [listing] = await Promise.all([text(child.stdout), finished]).catch((error: Error) => {
    throw /unsupported version/.test(error.message) ? new Error(`${error.message}. ${NEWER_CLIENT}`) : error;
  });
  return ownContents(listing, ownNames(migrations));
}

/**
 * The checks and the pause are part of the one commit, so that no worker ever sees the old state unpaused. The dump
 * empties the search path, which these and the triggers that they fire need.
 */
const ending = (settings: Settings, migrations: MigrationMeta[], { to, names }: Move) => `
  set local search_path = ${to};
  do $$ begin
    if not exists (select from backups where key_hash = '${keyHash(settings)}') then raise '${WRONG_KEY}'; end if;
    if exists (select from migrations where hash <> all('{${migrations.map(({ hash }) => hash).join(",")}}'))
      then raise '${LATER_RELEASE}'; end if;
  end $$;
  update company set top_ups_stopped = true, outbox_paused = true where exists (select from users);
  ${withholdFromVisitors([...names])}
  reset all;
  commit;\n`;

async function runScript(settings: Settings, reading: string[], move: Move, last: string): Promise<void> {
  const reader = startProgram(settings, newestClientProgram("pg_restore"), reading);
  const quietly = ["--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1", "--set=VERBOSITY=terse"];
  const writer = startProgram(settings, newestClientProgram("psql"), [...quietly, connectionOf(settings).option]);
  writer.child.stdout.resume();
  async function* script() {
    yield "begin;\n";
    yield* fitScript(reader.child.stdout, move);
    await reader.finished;
    yield last;
  }
  const outcomes = await Promise.allSettled([writer.finished, reader.finished, pipeline(script, writer.child.stdin)]);
  const failure = outcomes.find((outcome) => outcome.status === "rejected");
  if (failure) throw failure.reason;
}

/**
 * Fills a database that has no Quittance data from a backup, all or nothing, and gives the time at which that was
 * taken. The tables go where a first start would put them, whichever schema they came from.
 */
export async function loadBackup(settings: Settings, file: string, migrationsFolder: string): Promise<Date> {
  const migrations = readMigrationFiles({ migrationsFolder });
  const { db, client } = connect(settings.databaseUrl, 1);
  const folder = await mkdtemp(path.join(tmpdir(), "quittance-restore-"));
  try {
    const home = await findHome(db);
    if (home.isSetUp)
      throw new Error("The database is not empty. Restore into a new QUITTANCE_DATA_DIR, or an empty DATABASE_URL.");
    try {
      const { schema, list, names } = await readContents(settings, file, migrations);
      const [{ from }] = await client<[{ from: string }]>`select quote_ident(${schema}) as "from"`;
      const [move, listFile] = [{ from, to: home.quoted, names }, path.join(folder, "list")];
      await writeFile(listFile, list);
      const reading = ["--no-owner", "--no-privileges", "--no-tablespaces", `--use-list=${listFile}`, "--file=-"];
      await runScript(settings, [...reading, "--", file], move, ending(settings, migrations, move));
    } catch (cause) {
      throw new Error(`Nothing was restored. ${(cause as Error).message.replace(/^ERROR: +/, "")}`, { cause });
    }
    const [newest] = await client<[{ at: string }]>`select max(taken_at)::text as at from backups`;
    return new Date(newest.at);
  } finally {
    await Promise.all([client.end(), rm(folder, { recursive: true })]);
  }
}
