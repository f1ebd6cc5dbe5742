// Any run of months, in any format, adds up to the trial balance. What it should come to is worked out here, from the
// trial balance and the test's own rates.
import fc from "fast-check";
import { expect, test } from "vitest";
import { GROUPINGS, JOURNAL_ACCOUNTS, JOURNAL_FORMATS } from "@/db/formats/journal-words";
import { toMicros } from "@/db/micros";
import { addDays } from "@/lib/kernel/calendar/days";
import { periodOf } from "@/lib/kernel/calendar/months";
import { startApp } from "@/testing/app";
import { closeMonth, codeOf, downloadJournal, post, setEveryAccount, uploadRates } from "@/testing/general-ledger";
import { totalsOf } from "@/testing/journal-readers";

const MONTHS = ["2026-10", "2026-11", "2026-12", "2027-01"];
const DAYS = Array.from({ length: 123 }, (_, index) => addDays("2026-10-01", index));
const CENT = 10_000n;
/** Half a cent, times a rate's ten thousand. */
const HALF = CENT * 5000n;
const REVALUED = ["provider_balance", "reserves", "financing", "wallets"];
const OF_WALLETS = ["usage", "recurring_charge", "granted_credit"];
const WALLET = "00000000-0000-7000-8000-000000000001";

/** In ten-thousandths of a euro. */
const rateOf = (currency, day) =>
  ({ EUR: 10_000n, USD: 8400n, PLN: 2300n })[currency] +
  (currency === "EUR" ? 0n : BigInt((DAYS.indexOf(day) * 37) % 211));

const movement = fc.record({
  kind: fc.constantFrom(
    ...OF_WALLETS,
    "payment",
    "payment",
    "refund",
    "fee",
    "payout",
    "top_up",
    "reserve",
    "conversion",
  ),
  currency: fc.constantFrom("EUR", "USD", "PLN"),
  size: fc.bigInt(-20_000_000n, 90_000_000n),
  day: fc.constantFrom(...DAYS),
  source: fc.nat(1),
  isLate: fc.nat(5).map((number) => number === 0),
});

const history = fc.record({
  movements: fc.array(movement, { minLength: 60, maxLength: 500, size: "max" }),
  /** Before this month's close the company has no home currency, so exports fix the earlier months. */
  homeFrom: fc.nat(MONTHS.length),
  exports: fc.shuffledSubarray(MONTHS, { minLength: MONTHS.length }),
});

function draftOf({ kind, currency, size, day }) {
  const amount = (OF_WALLETS.includes(kind) ? size : size * 10n - ((size * 10n) % CENT)) || CENT;
  return { kind, currency, amount, at: `${day}T12:00:00Z`, walletId: WALLET };
}

async function play({ movements, homeFrom }) {
  const app = await startApp({ now: "2027-02-03T09:00:00Z" });
  const sources = [await app.addSource("paymentic"), await app.addSource("paymentic")];
  await setEveryAccount(app);
  async function chooseHome() {
    await app.api("PATCH", "/company", { homeCurrency: "EUR" });
    const rows = DAYS.flatMap((day) => ["USD", "PLN"].map((code) => `${day},${code},0.${rateOf(code, day)}`));
    expect((await uploadRates(app, ["date,currency,rate", ...rows].join("\n"))).status).toBe(200);
  }
  const arrivesIn = ({ day, isLate }) => Math.min(MONTHS.indexOf(day.slice(0, 7)) + Number(isLate), MONTHS.length - 1);
  for (const [index, month] of MONTHS.entries()) {
    if (index === homeFrom) await chooseHome();
    for (const [number, source] of sources.entries())
      await post(
        app,
        source,
        ...movements.filter((each) => each.source === number && arrivesIn(each) === index).map(draftOf),
      );
    await closeMonth(app, month);
  }
  if (homeFrom === MONTHS.length) await chooseHome();
  return app;
}

/** Each account's worth in ten-thousandths of a micro. A revalued foreign balance is worth whole cents. */
async function expectedAt(app, month) {
  const { lastDay } = periodOf(month, "UTC");
  const worth = new Map(JOURNAL_ACCOUNTS.map((account) => [account, 0n]));
  for (const { account, currency, debit, credit } of await app.list(`/months/${month}/trial-balance`))
    if (REVALUED.includes(account)) {
      const [debited, credited] = [debit, credit].map((side) => toMicros(side) * rateOf(currency, lastDay));
      const whole = (value) => (currency === "EUR" ? value : value + HALF - ((value + HALF) % (2n * HALF)));
      worth.set(account, worth.get(account) + whole(debited) - whole(credited));
    }
  for (const { debit, credit, amount, currency, effectiveAt, belongsAt } of await app.list("/ledger/transfers", {
    last: lastDay,
  }))
    for (const [account, sign] of [
      [debit, 1n],
      [credit, -1n],
    ])
      if (!REVALUED.includes(account) && account !== "conversions")
        worth.set(
          account,
          worth.get(account) + sign * toMicros(amount) * rateOf(currency, (belongsAt ?? effectiveAt).slice(0, 10)),
        );
  return worth;
}

const size = (value: bigint) => (value < 0n ? -value : value);

test.each(fc.sample(history, { seed: 23, numRuns: 3 }).map((run, index) => [index, run] as const))(
  "run %i of months balances and adds up to the trial balance, in every format and however it is summed",
  async (_, run) => {
    const app = await play(run);
    const byMonth = new Map();
    for (const month of run.exports)
      for (const format of JOURNAL_FORMATS)
        for (const by of GROUPINGS) {
          const { lines } = await downloadJournal(app, month, format, { by });
          expect(lines.filter(({ day }) => !day.startsWith(month))).toEqual([]);
          const coded = lines.map((line) =>
            format === "quickbooks" ? { ...line, account: codeOf(line.account) } : line,
          );
          if (!byMonth.has(month)) byMonth.set(month, coded);
          expect(totalsOf(coded), `${month} ${format} by ${by}`).toEqual(totalsOf(byMonth.get(month)));
        }

    for (const [index, month] of MONTHS.entries()) {
      const imported = totalsOf(MONTHS.slice(0, index + 1).flatMap((each) => byMonth.get(each)));
      const { remainders } = await app.api("GET", `/months/${month}/journal-preview?format=plain`);
      for (const [account, worth] of await expectedAt(app, month)) {
        const carried = toMicros(remainders.find((each) => each.account === account)?.remainder ?? "0");
        expect(size(carried), `${account} in ${month}`).toBeLessThan(CENT);
        if (account.startsWith("exchange_")) continue;
        // Reserves are revalued by source, which the trial balance does not show. Other values are rounded to a micro.
        const allowed = account === "reserves" ? 2n * CENT : REVALUED.includes(account) ? 0n : 250n;
        const drift = (imported[codeOf(account)] ?? 0n) * CENT + carried - worth / 10_000n;
        expect(size(drift), `${account} in ${month}`).toBeLessThanOrEqual(allowed);
      }
    }
  },
);
