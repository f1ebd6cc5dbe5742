// How much of a month with known answers is matched by itself, and how quickly a large statement is read and matched.
import assert from "node:assert/strict";
import { loadavg } from "node:os";
import { camt, mt940, type BankDays } from "@/tools/fake-providers/bank-files";
import type { Scratch } from "@/tools/scratch/installation";
import { until } from "@/tools/scratch/until";
import { inventMonth, invoiceFile, MATCHES, score } from "./support/bank-month";
import { column, figure, inRounds, report, secondsOf, type Bench } from "./support/bench";
import { peakMibDuring } from "./support/memory";
import { withScratch } from "./support/sides";

const INVOICES = 5000;
const LINES = 100_000;
const PATIENCE = { limitMs: 600_000, everyMs: 100 };

async function post({ url, key }: Scratch, path: string, content: string, fields: Record<string, string> = {}) {
  const body = new FormData();
  for (const [name, value] of Object.entries(fields)) body.set(name, value);
  body.set("file", new Blob([content]), "file");
  const reply = await fetch(`${url}/api/v1${path}`, {
    method: "POST",
    headers: { authorization: `Bearer ${key}` },
    body,
  });
  assert.ok(reply.ok, await reply.text());
}

/** Nobody else is in finance, so the statement is booked without waiting for an approval. */
async function measure(scratch: Scratch, month: ReturnType<typeof inventMonth>, content: string) {
  const { sql } = scratch;
  const { pid } = await scratch.startServer();
  await post(scratch, "/invoices/import", invoiceFile(month.invoices), { mode: "live" });
  const hasNone = (query: string) => async () => (await sql.unsafe(`select 1 from ${query} limit 1`)).length === 0;
  const seconds = { matched: 0, booked: 0 };
  async function takeIn() {
    seconds.matched = await secondsOf(async () => {
      await post(scratch, "/bank-statements", content);
      await until("the statement to be matched", hasNone("bank_statements where status = 'running'"), PATIENCE);
    });
    seconds.booked = await secondsOf(async () => {
      await until("the transfers to be queued", hasNone("bank_lines where due order by id"), PATIENCE);
      await until("the transfers to be booked", hasNone("notifications where due_at is not null"), PATIENCE);
    });
  }
  const peakMib = await peakMibDuring(pid, takeIn());
  const [statement] = await sql<{ added: number; error: string | null }[]>`select added, error from bank_statements`;
  assert.equal(statement?.added, month.answers.size, statement?.error ?? undefined);
  const [unbooked] =
    await sql`select (select sum(amount) from bank_shares) - (select sum(paid) from invoices) as amount`;
  assert.equal(Number(unbooked?.amount), 0);
  return { ...seconds, peakMib, ...score(month.answers, await sql.unsafe(MATCHES)) };
}

export async function run(bench: Bench): Promise<void> {
  const [invoices, lines] = [bench.sized(INVOICES), bench.sized(LINES)];
  const side = (lineCount: number, write: (days: BankDays) => string) => {
    let seed = 0;
    return () => {
      const month = inventMonth(++seed, invoices, lineCount);
      return withScratch(bench, (scratch) => measure(scratch, month, write(month.days)));
    };
  };
  const count = lines.toLocaleString("en");
  const results = await inRounds(bench, {
    [`${count} lines of MT940`]: side(lines, mt940),
    [`${count} lines of camt.053`]: side(lines, camt),
    "a tenth of them, MT940": side(lines / 10, mt940),
  });
  const [first] = Object.values(results).flat();
  console.log(`\nMatching against ${invoices.toLocaleString("en")} invoices, in the first round`);
  for (const { kind, lines, right, wrong } of first?.kinds ?? [])
    console.log(`  ${kind.padEnd(12)}${lines} lines, ${right} matched rightly, ${wrong.length} wrongly`);
  report(
    "Matched by itself, in percent of the lines that name their invoices",
    column(results, ({ share }) => 100 * share),
  );
  const wrong = Object.values(results).flatMap((rounds) => rounds.flatMap((round) => round.wrong));
  console.log(`  Wrong matches in all rounds: ${wrong.length} ${wrong.join(" ")}`);
  report(
    "From the upload's first byte until every line is matched, in seconds",
    column(results, ({ matched }) => matched),
  );
  report(
    "From then until every transfer is booked, in seconds",
    column(results, ({ booked }) => booked),
  );
  report(
    "The server's peak memory, in MiB",
    column(results, ({ peakMib }) => peakMib),
  );
  console.log(`  The machine's load over the last minute was ${figure(loadavg()[0] ?? NaN)}.`);
}
