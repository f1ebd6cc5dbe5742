// A month's journal for the general ledger at two million transfers: from the roll-up, and where a provider converts.
import assert from "node:assert/strict";
import { addMonths, periodOf } from "@/lib/kernel/calendar/months";
import type { Scratch } from "@/tools/scratch/installation";
import { figure, median, secondsOf, type Bench } from "./support/bench";
import { withScratch } from "./support/sides";

const TRANSFERS = 2_000_000;
/** A converted payment is its own transfer, its fee and the conversion's two sides. */
const TRANSFERS_EACH = 4;

/** Written straight to the table. Without `converts`, only the payments and fees are. */
const generate = ({ sql }: Scratch, month: string, payments: number, converts: boolean) => sql`
  insert into transfers (id, key, mode, source_id, kind, reversal, debit, credit, currency, amount, effective_at, recorded_at)
  select gen_random_uuid(), ${month} || n || suffix, 'live', (select id from sources), kind, suffix = ':to', debit, credit,
    currency, round(share * (500 + n::bigint * 7919 % 24500) / 100.0, 2), at, at
  from generate_series(1, ${payments}::int) n,
    lateral (select ${`${month}-01T00:00:00Z`}::timestamptz + interval '27 days' * n / ${payments}::int as at) made,
    (values ('', 'payment', 'provider_balance', 'collections', 'USD', 1), (':fee', 'fee', 'fees', 'provider_balance', 'EUR', 0.02),
      (':from', 'conversion', 'conversions', 'provider_balance', 'USD', 1),
      (':to', 'conversion', 'provider_balance', 'conversions', 'EUR', 0.86)) legs(suffix, kind, debit, credit, currency, share)
  where ${converts} or kind <> 'conversion'`;

async function measure(scratch: Scratch, bench: Bench, converts: boolean): Promise<void> {
  const { client } = scratch;
  const { month, firstDay, lastDay } = periodOf(addMonths(new Date().toISOString().slice(0, 7), -1), "UTC");
  const count = bench.sized(TRANSFERS);
  await scratch.startServer({ QUITTANCE_WORKER: "off" });
  await client.sources.create({ slug: "cards", provider: "stripe", mode: "live", secret: `whsec_${scratch.key}` });
  await client.company.update({ homeCurrency: "EUR" });
  await client.rates.create({ base: "USD", quote: "EUR", rate: "0.85", day: firstDay, lastDay });
  await generate(scratch, month, Math.ceil(count / (converts ? TRANSFERS_EACH : 2)), converts);
  await scratch.sql`vacuum analyze`;
  const times = [];
  for (let round = 0; round <= bench.rounds; round++)
    times.push(
      await secondsOf(async () => {
        const { lines } = await client.journals.get({ month, format: "xero", by: "day" });
        assert.equal(lines.find(({ movement }) => movement === "payment")?.rateOrigin === "Provider's rate", converts);
      }),
    );
  const what = converts ? "every payment converted" : "no conversions";
  console.log(`The journal of ${count.toLocaleString("en")} transfers, ${what}: ${figure(median(times.slice(1)))} s`);
}

export async function run(bench: Bench): Promise<void> {
  for (const converts of [false, true]) await withScratch(bench, (scratch) => measure(scratch, bench, converts));
}
