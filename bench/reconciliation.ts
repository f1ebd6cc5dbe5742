// A statement against as many payments, beside the least that Postgres needs for it: a COPY and a FULL JOIN.
import assert from "node:assert/strict";
import { createReadStream, createWriteStream, openAsBlob } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { pipeline } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { MIN_GAPS } from "@/lib/finance/reconciliation/execution/disagreement";
import { paymenticPaid } from "@/lib/providers/paymentic/samples";
import { newSecret } from "@/lib/oversight/samples/samplers";
import type { Scratch } from "@/tools/scratch/installation";
import { until } from "@/tools/scratch/until";
import { inRounds, percentile, report, spread, type Bench } from "./support/bench";
import { residentMib } from "./support/memory";
import { withScratch } from "./support/sides";

const ROWS = 1_000_000;
/** One payment in this many is left out of the file, and as many rows name a payment that never came. */
const GAP_EVERY = 2000;
const START = "2024-06-01T00:00:00Z";
const MS_APART = 2000;
const PROBE_PAUSE_MS = 50;

/** The payments as intake would have left them, as far as a reconciliation reads them. */
async function seedPayments({ sql }: Scratch, count: number): Promise<void> {
  await sql`
    with made as (
      select lpad(to_hex(n), 32, '0')::uuid as id, upper(left(md5(n::text), 17)) as external_id,
        (100 + n::bigint * 7919 % 99900) / 100.0 as amount, ${START}::timestamptz + n * ${MS_APART}::integer * interval '1 ms' as at
      from generate_series(1, ${count}::integer) n
    )
    insert into payments (id, source_id, external_id, status, currency, amount, received, refunded, disputed, allocated,
      revision, created_at, paid_at, updated_at)
    select made.id, sources.id, external_id, 'paid', 'PLN', amount, amount, 0, 0, 0, 1, at, at, at from made, sources where slug = 'shop'`;
  await sql`
    insert into notifications (id, source_id, external_id, type, origin, fingerprint, received_at, state, payment_id, facts, body_bytes)
    select id, source_id, external_id, 'seed', 'webhook', '', paid_at, 'applied', id, json_build_object('payment',
      json_build_object('id', external_id, 'facts', json_build_array(json_build_object('kind', 'status', 'status', status,
        'currency', currency, 'amount', amount::text, 'at', extract(epoch from paid_at)::bigint * 1000)))), 0
    from payments`;
  // An installation makes these terms as payments arrive. Left queued, they would take a core from both sides.
  await sql`truncate search_queue`;
  await sql`vacuum analyze payments, notifications`;
  await sql`checkpoint`;
}

interface Statement {
  file: string;
  range: { from: string; to: string };
  gaps: number;
}

/** The first `rows` payments. Each `shift` makes other rows the gaps, so that no round finds its gaps raised already. */
async function writeStatement({ sql }: Scratch, file: string, rows: number, shift?: number): Promise<Statement> {
  const range = { from: START, to: new Date(Date.parse(START) + (rows + 1) * MS_APART).toISOString() };
  const everyRowAGap = shift === undefined;
  const renamed = everyRowAGap ? "false" : `row_number() over (order by id) % ${GAP_EVERY} = ${shift}`;
  const query = `
    select case when ${renamed} then 'X' || external_id else external_id end as id,
      (amount + ${everyRowAGap ? 1 : 0})::numeric(12, 2) as amount, currency, status,
      to_char(paid_at at time zone 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS"Z"') as date
    from payments where paid_at < '${range.to}'`;
  await pipeline(
    await sql.unsafe(`copy (${query}) to stdout (format csv, header)`).readable(),
    createWriteStream(file),
  );
  return { file, range, gaps: everyRowAGap ? rows : 2 * Math.floor((rows - shift + GAP_EVERY) / GAP_EVERY) };
}

async function bare({ sql }: Scratch, { file, range, gaps }: Statement): Promise<number> {
  const started = performance.now();
  await sql.begin(async (tx) => {
    await tx.unsafe(`set local work_mem = '192MB'; set local jit = off;
      create temp table listed (id text collate "C", amount numeric, currency text, status text collate "C", date timestamptz) on commit drop`);
    await pipeline(createReadStream(file), await tx`copy listed from stdin (format csv, header)`.writable());
    await tx`analyze listed (id)`;
    const { count } = await tx`
      create temp table differences on commit drop as
      select listed.id, ours.external_id from listed
      full join (select * from payments where paid_at >= ${range.from} and paid_at < ${range.to}) ours on ours.external_id = listed.id
      where (listed.amount, listed.currency, listed.status) is distinct from (ours.received, ours.currency, ours.status)`;
    assert.equal(count, gaps);
  });
  return (performance.now() - started) / 1000;
}

interface Server {
  scratch: Scratch;
  pid: number | undefined;
  secret: string;
}

async function upload({ url, key }: Scratch, { file, range }: Statement): Promise<string> {
  const body = new FormData();
  for (const [name, value] of Object.entries({ source: "shop", ...range })) body.set(name, value);
  body.set("file", await openAsBlob(file), "statement.csv");
  const headers = { authorization: `Bearer ${key}` };
  const reply = await fetch(`${url}/api/v1/reconciliations`, { method: "POST", headers, body });
  return ((await reply.json()) as { id: string }).id;
}

/** From `start` until the reconciliation stops running, while notifications keep arriving for another source. */
async function timed({ scratch, pid, secret }: Server, start: () => Promise<string>) {
  const answersMs: number[] = [];
  let peakMib = 0;
  let running = true;
  const probing = (async () => {
    while (running) {
      const { headers, body } = paymenticPaid()(secret);
      const sentAt = performance.now();
      const reply = await fetch(`${scratch.url}/api/hooks/busy`, {
        method: "POST",
        headers,
        body: String(body),
      });
      assert.ok(reply.ok, await reply.text());
      if (answersMs.push(performance.now() - sentAt) % 5 === 1) peakMib = Math.max(peakMib, await residentMib(pid));
      await sleep(PROBE_PAUSE_MS);
    }
  })();

  const started = performance.now();
  const id = await start();
  const ended = async () =>
    (await scratch.sql`select from reconciliations where id = ${id} and status <> 'running'`).length > 0;
  await until("the reconciliation to end", ended, { limitMs: 3_600_000, everyMs: 50 });
  const seconds = (performance.now() - started) / 1000;
  running = false;
  await probing;
  const run = await scratch.client.reconciliations.get({ id });
  return { run, seconds, peakMib, answerMs: percentile(answersMs, 0.99) };
}

/** Seeding takes longer than reconciling, so every round runs on one installation, the smallest first. */
async function measure(bench: Bench, scratch: Scratch, file: string, rows: number) {
  const { pid } = await scratch.startServer();
  const secret = newSecret("paymentic");
  const server = { scratch, pid, secret };
  const { sources, reconciliations } = scratch.client;
  await sources.create({ slug: "shop", provider: "paymentic", mode: "live", secret });
  await seedPayments(scratch, rows);
  await sources.create({ slug: "busy", provider: "paymentic", mode: "live", secret });
  const tenth = Math.ceil(rows / 10);
  let shift = 0;

  async function uploaded(count: number, everyRowAGap: boolean) {
    const statement = await writeStatement(scratch, file, count, everyRowAGap ? undefined : ++shift);
    const bareSeconds = await bare(scratch, statement);
    const result = await timed(server, () => upload(scratch, statement));
    const { summary, disagreement, error } = result.run;
    assert.equal((summary ?? disagreement)?.gaps, statement.gaps, error ?? undefined);
    return { bareSeconds, ...result };
  }
  async function confirmed() {
    const count = Math.max(tenth, MIN_GAPS);
    const { bareSeconds, run } = await uploaded(count, true);
    const result = await timed(server, async () => (await reconciliations.confirm({ id: run.id, reason: "bench" })).id);
    assert.equal(result.run.summary?.gaps, count, result.run.error ?? undefined);
    return { bareSeconds, ...result };
  }
  return {
    ...(await inRounds(bench, { tenth: () => uploaded(tenth, false) })),
    ...(await inRounds(bench, { full: () => uploaded(rows, false) })),
    ...(await inRounds(bench, { wrong: () => uploaded(rows, true) })),
    // Every gap is an exception with an owner and a history, and a second round would find them raised.
    ...(await inRounds({ rounds: 1 }, { confirmed })),
  };
}

export async function run(bench: Bench): Promise<void> {
  const rows = Math.max(bench.sized(ROWS), 2 * MIN_GAPS);
  const folder = await mkdtemp(path.join(tmpdir(), "quittance-bench-"));
  const results = await withScratch(bench, (scratch) =>
    measure(bench, scratch, path.join(folder, "statement.csv"), rows),
  ).finally(() => rm(folder, { recursive: true }));
  const of = (shape: keyof typeof results, figure: Exclude<keyof (typeof results.full)[number], "run">) =>
    results[shape].map((result) => result[figure]);
  const count = rows.toLocaleString("en");
  const raised = results.confirmed[0]?.run.summary?.gaps.toLocaleString("en");
  for (const [shape, title] of [
    ["full", `Reconciling ${count} rows, one in a thousand a gap`],
    ["wrong", `A wrong file of ${count} rows, until it asks`],
    ["confirmed", `A wrong file of only ${raised} rows, from its confirmation until every gap is raised`],
  ] as const) {
    report(`${title}, in seconds`, {
      Quittance: of(shape, "seconds"),
      "bare COPY and FULL JOIN": of(shape, "bareSeconds"),
    });
    console.log(`  Meanwhile intake answered with a p99 of ${spread(of(shape, "answerMs"))} ms.`);
  }
  report("Reconciling: the server's peak memory, in MiB", {
    [`${count} rows`]: of("full", "peakMib"),
    "a tenth of them": of("tenth", "peakMib"),
    "a wrong file": of("wrong", "peakMib"),
    [`raising ${raised} gaps`]: of("confirmed", "peakMib"),
  });
}
