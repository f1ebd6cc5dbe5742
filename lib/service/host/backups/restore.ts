import { pipeline } from "node:stream/promises";
import { sql } from "drizzle-orm";
import { connect } from "@/db/client";
import { company } from "@/db/schema/company";
import { invoices } from "@/db/schema/invoices";
import { payments } from "@/db/schema/payments";
import { wallets } from "@/db/schema/wallets";
import { transaction, type Context, type Transaction } from "@/lib/kernel/context";
import type { Settings } from "@/lib/kernel/settings";
import { raiseExceptions } from "@/lib/registers/exceptions/raise";
import { connectionOf, keyHash, serverMajor, startProgram } from "./programs";

const LEAST_REVISIONS_SKIPPED = 100_000;
const WRONG_KEY = "This is not the secret key that the backup was made with.";

/** Fills an empty database from a backup, all or nothing, and gives the time at which that was taken. */
export async function loadBackup(settings: Settings, file: string): Promise<Date> {
  const { db, client } = connect(settings.databaseUrl, 1);
  try {
    const tables = await client`select from pg_tables where schemaname = 'public'`;
    if (tables.length > 0) {
      throw new Error("The database is not empty. Restore into a new QUITTANCE_DATA_DIR, or an empty DATABASE_URL.");
    }
    await replayDump(settings, await serverMajor(db), file);
    const [newest] = await client<[{ at: string }]>`select max(taken_at)::text as at from backups`;
    return new Date(newest.at);
  } finally {
    await client.end();
  }
}

async function replayDump(settings: Settings, major: number, file: string): Promise<void> {
  const asScript = ["--no-owner", "--no-privileges", "--file=-", "--", file];
  const reader = startProgram(settings, major, "pg_restore", asScript);
  const quietly = ["--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1", "--set=VERBOSITY=terse"];
  const writer = startProgram(settings, major, "psql", [...quietly, connectionOf(settings).option]);
  writer.child.stdout.resume();

  // The pause is part of the one commit, so that no worker ever sees the old state unpaused.
  async function* script() {
    yield "begin;\n";
    yield* reader.child.stdout;
    await reader.finished;
    // The dump empties the search path, and the triggers that the pause fires need it.
    yield `reset search_path;
    do $$ begin
      if not exists (select from public.backups where key_hash = '${keyHash(settings)}') then raise '${WRONG_KEY}'; end if;
    end $$;
    update public.company set top_ups_stopped = true, outbox_paused = true;
    commit;\n`;
  }
  const outcomes = await Promise.allSettled([writer.finished, reader.finished, pipeline(script, writer.child.stdin)]);
  const failure = outcomes.find((outcome) => outcome.status === "rejected");
  if (failure) throw new Error(`Nothing was restored. ${(failure.reason as Error).message.replace(/^ERROR: +/, "")}`);
}

/**
 * A message's id and its place in line come from its record's revision. A receiver would drop a new message that
 * reused a lost one's, so each record skips well past what it may have sent. A later restore skips further.
 */
async function skipLostRevisions(tx: Transaction, lostFrom: Date): Promise<void> {
  const lost = sql`${tx.now()}::timestamptz - greatest(${lostFrom}::timestamptz, created_at)`;
  const skipped = sql`${LEAST_REVISIONS_SKIPPED} + greatest(extract(epoch from ${lost}), 0)::integer`;
  for (const table of [wallets, invoices, payments])
    await tx.db.execute(sql`update ${table} set revision = revision + ${skipped}`);
}

/** Pauses what would charge or send again, and gives a person the window in which work was lost. */
export function markRestored(ctx: Context, lostFrom: Date): Promise<{ lostFrom: Date; lostTo: Date; advice: string }> {
  const lostTo = ctx.now();
  const advice =
    `Whatever happened from ${lostFrom.toISOString()} to ${lostTo.toISOString()} is missing here. ` +
    "Top-ups and the outbox are paused. Reconcile each source over that window, " +
    "have your app send that window's wallet calls again with their idempotency keys, and then resume both.";
  return transaction(ctx, async (tx) => {
    await tx.db.update(company).set({ topUpsStopped: true, outboxPaused: true });
    await skipLostRevisions(tx, lostFrom);
    await raiseExceptions(tx, [{ key: `restored:${lostTo.toISOString()}`, kind: "restored", cause: advice }]);
    return { lostFrom, lostTo, advice };
  });
}
