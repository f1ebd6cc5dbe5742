// The company's bank: each week finance uploads its statements, with the payouts, customers' transfers and wages.
import { toMicros } from "@/db/micros";
import { statementProposal } from "@/lib/finance/bank-statements/approval";
import { bankDuties } from "@/lib/finance/bank-statements/duties";
import { addDays, dayOf } from "@/lib/kernel/calendar/days";
import { HOUR_MS, later, MINUTE_MS } from "@/lib/kernel/durations";
import { fromHundredths } from "@/lib/providers/sampling/plot";
import { camt, closingOf, mt940, type BankEntry } from "@/tools/fake-providers/bank-files";
import type { Stage } from "./stage";
import type { Timeline } from "./timeline";

const TUESDAY = 2;
const HOME_CURRENCY = "PLN";
const OPENING_CENTS = 8_400_000;
const NUMBERS: Record<string, string> = {
  PLN: "PL61109010140000071219812874",
  EUR: "DE89370400440532013000",
  USD: "GB29NWBK60161331926819",
};
const CUSTOMERS = [
  "Nowak Meble",
  "Piekarnia Żuraw",
  "Lis Transport",
  "Kowal Studio",
  "Ogrody Mazur",
  "Optyka Sowa",
] as const;

interface Bank {
  balances: Map<string, number>;
  nextDay: string;
  invoices: number;
  /** The payouts that a statement has shown. */
  shown: Set<string>;
}

type Entry = BankEntry & { currency: string };

async function payoutEntries({ finance }: Stage, bank: Bank, lastDay: string): Promise<Entry[]> {
  const { data } = await finance.payouts.list({ mode: "live", limit: 200 });
  return data.flatMap(({ id, status, source, amount, currency, sentAt, expectedOn, bankReference }) => {
    const due = expectedOn ?? dayOf(sentAt, "UTC");
    if (bank.shown.has(id) || due > lastDay || status === "failed" || status === "canceled") return [];
    bank.shown.add(id);
    const [day, name] = [due > bank.nextDay ? due : bank.nextDay, source.toUpperCase()];
    return { day, currency, name, cents: Number(toMicros(amount) / 10_000n), text: bankReference ?? `${name} PAYOUT` };
  });
}

/** Wholesale customers pay by transfer, and one of them not yet. With `slips`, some leave work for the visitor. */
async function transferEntries(
  { app, world: { random } }: Stage,
  bank: Bank,
  day: string,
  slips: boolean,
): Promise<Entry[]> {
  async function bill(customer: string) {
    const [reference, cents] = [`FV/${++bank.invoices}/H`, 20_000 + random.below(400_000)];
    await app.invoices.create({
      reference,
      amount: fromHundredths(cents),
      currency: HOME_CURRENCY,
      mode: "live",
      customer,
      issuedOn: bank.nextDay,
    });
    return { reference, cents, name: customer.toUpperCase() };
  }
  const [first = "", second = "", third = "", fourth = ""] = random.shuffle(CUSTOMERS);
  const [plain, one, other, late, last] = [
    await bill(first),
    await bill(second),
    await bill(second),
    await bill(third),
    await bill(fourth),
  ];
  const entries = [
    { name: plain.name, cents: plain.cents, text: `Zapłata za fakturę ${plain.reference}` },
    { name: one.name, cents: one.cents + other.cents, text: `${one.reference.toLowerCase()}, ${other.reference}` },
    { name: last.name, cents: last.cents, text: slips ? "za towar, dziękujemy" : last.reference.replaceAll("/", " ") },
    ...(slips ? [{ name: late.name, cents: late.cents, text: late.reference.replace("/H", "0/H") }] : []),
    { name: "URZĄD SKARBOWY", cents: -(90_000 + random.below(50_000)), text: "Zaliczka PIT-4" },
    { name: "LISTA PŁAC", cents: -(400_000 + random.below(100_000)), text: "Wynagrodzenia" },
    { cents: 300 + random.below(900), text: "Odsetki od salda" },
  ];
  return entries.map((entry) => ({ ...entry, day, currency: HOME_CURRENCY }));
}

async function uploadStatements(stage: Stage, timeline: Timeline, bank: Bank, slips: boolean): Promise<void> {
  const { ctx, finance, admin } = stage;
  const lastDay = addDays(dayOf(ctx.now(), "UTC"), -1);
  if (lastDay < bank.nextDay) return;
  const all = [...(await payoutEntries(stage, bank, lastDay)), ...(await transferEntries(stage, bank, lastDay, slips))];
  for (const [currency, account] of Object.entries(NUMBERS)) {
    const entries = all.filter((entry) => entry.currency === currency).sort((a, b) => a.day.localeCompare(b.day));
    const days = {
      account,
      currency,
      firstDay: bank.nextDay,
      lastDay,
      opening: bank.balances.get(currency) ?? OPENING_CENTS,
      entries,
    };
    const [content, ending] = currency === HOME_CURRENCY ? [mt940(days), "sta"] : [camt(days), "xml"];
    await finance.bankStatements.create({ file: new File([content], `${currency}-${lastDay}.${ending}`) });
    bank.balances.set(currency, closingOf(days));
  }
  bank.nextDay = addDays(lastDay, 1);
  const { signal } = new AbortController();
  async function work() {
    for (const duty of bankDuties) while (await duty.run(ctx, signal));
  }
  await work();
  timeline.wait(2 * MINUTE_MS);
  for (const { id, kind } of (await admin.approvals.list({ status: "pending" })).data)
    if (kind === statementProposal.name)
      await admin.approvals.approve({ id, reason: "The bank shows the same balance." });
  await work();
  await timeline.settle();
}

export function planBank(stage: Stage, timeline: Timeline, days: Date[], end: Date): void {
  const [start = end] = days;
  const bank: Bank = { balances: new Map(), nextDay: dayOf(start, "UTC"), invoices: 0, shown: new Set() };
  timeline.at(later(start, HOUR_MS), () =>
    stage.finance.bankRules.create({ direction: "credit", text: "Odsetki", reason: "Interest" }),
  );
  // The last statement comes today, so that it has the payouts of last month's final days.
  for (const day of days.slice(1, -2).filter((each) => each.getUTCDay() === TUESDAY))
    timeline.at(later(day, 11 * HOUR_MS), () => uploadStatements(stage, timeline, bank, false));
  timeline.at(later(end, -25 * MINUTE_MS), () => uploadStatements(stage, timeline, bank, end.getUTCDate() > 1));
}
