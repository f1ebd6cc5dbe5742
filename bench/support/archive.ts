// Two installations with the same mix of records, one a hundred times the other. Benchmarks in one run share them.
import path from "node:path";
import postgres from "postgres";
import { migrate } from "@/db/migrate";
import { searchDuties } from "@/lib/oversight/search/keep-terms";
import { prepareInstallation } from "@/lib/service/host/startup";
import { DUTIES } from "@/lib/service/worker/duties";
import { openDemo } from "@/tools/demo/demo";
import { prepareScratch, type Scratch } from "@/tools/scratch/installation";
import type { Bench } from "./bench";
import { multiply, type Originals } from "./multiply";
import { addBusyMinute } from "./seed";
import { QUITTANCE, ROOT } from "./sides";

const FEW = 20_000;
const MANY = 2_000_000;
/** One wallet has an entry for each of this many notifications. */
const NOTIFICATIONS_PER_ENTRY = 4;

const { signal } = new AbortController();
const databaseOf = ({ env }: Scratch) => new URL(env.DATABASE_URL).pathname.slice(1);

async function indexQueued({ ctx }: Pick<Scratch, "ctx">): Promise<void> {
  for (const duty of searchDuties) while (await duty.run(ctx, signal));
}

async function seed(bench: Bench) {
  const scratch = await prepareScratch(bench.serverUrl, QUITTANCE);
  bench.atEnd(() => scratch.remove());
  await migrate(scratch.env.DATABASE_URL, path.join(ROOT, "db/migrations"));
  const demo = await openDemo({ ...scratch.ctx, settings: { ...scratch.ctx.settings, logLevel: "error" } }, signal);
  bench.atEnd(() => demo.close());
  await prepareInstallation(scratch.ctx);
  const originals = await addBusyMinute(scratch);
  await indexQueued(scratch);
  return { scratch, originals };
}

/** An installation on a copy of the other's database, which nothing may use again. */
async function clone(bench: Bench, original: Scratch): Promise<Scratch> {
  const { QUITTANCE_SECRET_KEY } = original.env;
  const scratch = await prepareScratch(bench.serverUrl, QUITTANCE, { QUITTANCE_SECRET_KEY });
  bench.atEnd(() => scratch.remove());
  const sql = postgres(bench.serverUrl, { max: 1 });
  await sql`select pg_terminate_backend(pid, 5000) from pg_stat_activity where datname = ${databaseOf(original)}`;
  await sql`drop database ${sql(databaseOf(scratch))}`;
  await sql`create database ${sql(databaseOf(scratch))} template ${sql(databaseOf(original))}`;
  await sql.end();
  await prepareInstallation(scratch.ctx);
  return scratch;
}

/** A credit, and then a year of debits. */
const addBusyWallet = ({ sql }: Pick<Scratch, "sql">, entries: number) => sql`
  insert into wallet_entries (wallet_id, sequence, id, at, kind, amount, held_change, balance, held, crossed_floor, reason, usage_reference)
  select id, n, gen_random_uuid(), now() - interval '360 days' * (1 - n / ${entries}::float8), case n when 1 then 'credit' else 'debit' end,
    case n when 1 then ${entries}::int else -1 end, 0, ${entries}::int - n + 1, 0, false, 'SMS', 'job-' || n
  from wallets, generate_series(1, ${entries}::int) n where reference = 'busy'`;

async function grow(scratch: Pick<Scratch, "sql" | "ctx">, notifications: number, originals: Originals) {
  const { sql, ctx } = scratch;
  const count = async () => Number((await sql`select sum(count) from inbox_totals`)[0]?.sum);
  await multiply(scratch, Math.max(1, Math.round(notifications / (await count())) - 1), originals);
  await addBusyWallet(scratch, Math.ceil(notifications / NOTIFICATIONS_PER_ENTRY));
  await sql`analyze invoices, wallets, gaps, search_terms`;
  for (const duty of DUTIES) if (duty.name.startsWith("fold ")) await duty.run(ctx, signal);
  await sql`
    insert into search_queue (record_id, kind)
    select id, 'invoice' from invoices union all select id, 'wallet' from wallets union all select id, 'gap' from gaps where open`;
  await indexQueued(scratch);
  await sql`vacuum analyze`;
  await sql`checkpoint`;
  return (await count()).toLocaleString("en");
}

export interface Archive {
  scratch: Scratch;
  size: string;
}

let seeded: ReturnType<typeof seed> | undefined;
const built = new Map<number, Archive>();

async function archiveOf(bench: Bench, notifications: number): Promise<Archive> {
  const known = built.get(notifications);
  if (known) return known;
  const original = await (seeded ??= seed(bench));
  const scratch = await clone(bench, original.scratch);
  const archive = { scratch, size: await grow(scratch, notifications, original.originals) };
  built.set(notifications, archive);
  return archive;
}

export const smallArchive = (bench: Bench) => archiveOf(bench, FEW);
export const largeArchive = (bench: Bench) => archiveOf(bench, Math.max(FEW, bench.sized(MANY)));
