// A month of invoices and bank lines whose right answers are known.
import { seededRandom, type Random } from "@/lib/providers/sampling/random";
import type { BankDays, BankEntry } from "@/tools/fake-providers/bank-files";

interface Billed {
  reference: string;
  customer: string;
  cents: number;
}

/** The first four name their invoices rightly. */
const KINDS = ["plain", "respelled", "several", "part", "typo", "no number", "look-alike", "other"] as const;
type Kind = (typeof KINDS)[number];
const namesItsInvoice = (kind: Kind): boolean => KINDS.indexOf(kind) < 4;

interface Answer {
  kind: Kind;
  /** In hundredths, by reference. */
  pays: Record<string, number>;
}

type List<T> = [T, ...T[]];

const FIRST_NAMES = "Anna Jan Ewa Piotr Zofia Marek Olga Adam Irena Tomasz Jürgen Łucja".split(" ") as List<string>;
const SURNAMES = "Nowak Wójcik Mazur Król Zając Müller Pawlak Sikora Baran Duda Wróbel Lis Kubiak Bąk Sowa".split(
  " ",
) as List<string>;
const TRADES = "Meble Transport Studio Budowa Serwis Druk Ogrody Optyka Catering Foto Metal Soft".split(
  " ",
) as List<string>;
/** Four in ten invoices have one of these prices, so the amount often cannot tell them apart. */
const PRICES: List<number> = [4900, 9900, 14900, 24900];
const PHRASES: List<string> = [
  "#",
  "Zaplata za #",
  "faktura # dziekuje",
  "Payment for invoice #",
  "Oplata za uslugi w grudniu, #",
  "# z dnia 03.12.2026",
];
const OTHER_DEBITS: List<string> = [
  "Wynagrodzenie 12/2026",
  "ZUS skladka 12/2026",
  "Podatek VAT-7 26M11",
  "Prowizja za przelew",
];
const DAYS = 28;

const referenceOf = (number: number | string): string => `FV/${number}/12/2026`;
const bankSpelling = (name: string): string =>
  name.normalize("NFD").replace(/\p{M}/gu, "").replace(/ł/gi, "l").toUpperCase();

function respell(reference: string, random: Random): string {
  const at = 1 + random.below(reference.length - 1);
  return random.pick([
    reference.toLowerCase(),
    reference.replaceAll("/", " "),
    reference.replaceAll("/", "-"),
    reference.replaceAll("/", " / "),
    reference.replace("FV/", "FV"),
    reference.replaceAll("/", ""),
    `${reference.slice(0, at)} ${reference.slice(at)}`,
  ]);
}

/** Most slips give the number of another invoice. */
function mistype(number: number, random: Random): string {
  const digits = String(number);
  const at = random.below(digits.length);
  const [head, tail] = [digits.slice(0, at), digits.slice(at + 1)];
  const slip = random.pick([
    head + random.below(10) + tail,
    head + tail,
    head + tail.slice(0, 1) + digits[at] + tail.slice(1),
  ]);
  return slip === digits || slip === "" ? `${digits}0` : slip;
}

type Line = Omit<BankEntry, "day"> & Answer;

/** One customer's invoices, from the first that is not paid yet. One payer in twenty is someone else. */
function transferFor(invoices: (Billed & { number: number })[], random: Random): Line | undefined {
  const invoice = invoices.shift();
  if (!invoice || random.chance(0.1)) return undefined;
  const { reference, customer, cents, number } = invoice;
  const payer = random.chance(0.05) ? `${random.pick(FIRST_NAMES)} Obcy` : customer;
  const name = `${bankSpelling(payer)} UL. DLUGA ${1 + random.below(9)}A`;
  const line = (kind: Kind, said: string, pays = { [reference]: cents }): Line => ({
    kind,
    name,
    pays,
    text: random.pick(PHRASES).replace("#", said),
    cents: Object.values(pays).reduce((sum, each) => sum + each, 0),
  });
  const roll = random.below(100);
  if (roll < 6) return line("typo", referenceOf(mistype(number, random)));
  if (roll < 12) return line("no number", "za towar");
  if (roll < 16) return line("part", reference, { [reference]: Math.round(cents / 2) });
  if (roll < 40) return line("respelled", respell(reference, random));
  if (roll >= 55 || invoices.length === 0) return line("plain", reference);
  const all = [invoice, ...invoices.splice(0, 1 + random.below(2))];
  const said = all.map((each) => each.reference).join(random.pick([", ", " ", ";", " i "]));
  return line("several", said, Object.fromEntries(all.map((each) => [each.reference, each.cents])));
}

/** Another document, or another year's, with the very amount of the invoice that it resembles. */
function lookAlike({ reference, cents }: Billed, random: Random): Line {
  const text = random.pick([
    `K${reference}`,
    `${reference}/K`,
    `PRO/${reference}`,
    `${reference}1`,
    reference.replace("2026", "2025"),
  ]);
  return { kind: "look-alike", text, cents, name: "HURTOWNIA OBCA", pays: {} };
}

/** A supplier's invoice may have the number of one of ours. */
function otherLine(invoiceCount: number, random: Random): Line {
  const cents = 100 + random.below(900_000);
  if (random.chance(0.1))
    return { kind: "other", text: `Zwrot nadplaty ${random.below(1e9)}`, cents, name: "URZAD SKARBOWY", pays: {} };
  const text = random.chance(0.3)
    ? `Faktura ${referenceOf(1 + random.below(2 * invoiceCount))}`
    : random.pick(OTHER_DEBITS);
  return { kind: "other", text, cents: -cents, name: `DOSTAWCA ${random.below(500)}`, pays: {} };
}

/** Lines that are none of the books' business fill the statement up to `lineCount`. `answers` goes by the bank's reference. */
export function inventMonth(seed: number, invoiceCount: number, lineCount = 0) {
  const random = seededRandom(`bank month ${seed}`);
  const customers = Array.from({ length: Math.ceil(invoiceCount / 3) }, () =>
    [random.pick(FIRST_NAMES), random.pick(SURNAMES), random.pick(TRADES)].join(" "),
  ) as List<string>;
  const invoices = Array.from({ length: invoiceCount }, (_, index) => ({
    number: index + 1,
    reference: referenceOf(index + 1),
    customer: random.pick(customers),
    cents: random.chance(0.4) ? random.pick(PRICES) : 1000 + random.below(500_000),
  }));
  const unpaid = new Map<string, typeof invoices>();
  for (const invoice of invoices) unpaid.set(invoice.customer, [...(unpaid.get(invoice.customer) ?? []), invoice]);
  const lines = invoices
    .flatMap((invoice) => [
      transferFor(unpaid.get(invoice.customer) ?? [], random) ?? [],
      random.chance(0.04) ? lookAlike(invoice, random) : [],
    ])
    .flat();
  while (lines.length < lineCount) lines.push(otherLine(invoiceCount, random));

  const entries = random.shuffle(lines).map((line, index) => ({
    ...line,
    reference: `B${index}`,
    day: `2026-12-${String(1 + Math.floor((index * DAYS) / lines.length)).padStart(2, "0")}`,
  }));
  const days: BankDays = {
    account: "PL61109010140000071219812874",
    currency: "PLN",
    firstDay: "2026-12-01",
    lastDay: `2026-12-${DAYS}`,
    opening: 0,
    entries,
  };
  return { invoices, days, answers: new Map<string, Answer>(entries.map((entry) => [entry.reference, entry])) };
}

export const invoiceFile = (invoices: Billed[]): string =>
  [
    "reference,customer,amount,currency",
    ...invoices.map(({ reference, customer, cents }) => `${reference},${customer},${(cents / 100).toFixed(2)},PLN`),
  ].join("\n");

/** Gives, for each line that is matched, the bank's reference and what it pays. */
export const MATCHES = `
  select line.reference, json_object_agg(coalesce(invoices.reference, '?'), (share.amount * 100)::bigint) as pays
  from bank_lines line join bank_shares share on share.line_id = line.id left join invoices on invoices.id = share.target_id
  group by line.reference`;

export function score(answers: Map<string, Answer>, matches: { reference: string; pays: Answer["pays"] }[]) {
  const spell = (pays: Answer["pays"]) => Object.entries(pays).sort().join();
  const found = new Map(matches.map(({ reference, pays }) => [reference, spell(pays)]));
  const kinds = KINDS.map((kind) => {
    const ofKind = [...answers].filter(([, answer]) => answer.kind === kind);
    const matched = ofKind.filter(([reference]) => found.has(reference));
    const wrong = matched.filter(([reference, { pays }]) => found.get(reference) !== spell(pays));
    return {
      kind,
      lines: ofKind.length,
      right: matched.length - wrong.length,
      wrong: wrong.map(([reference]) => reference),
    };
  });
  const naming = kinds.filter(({ kind }) => namesItsInvoice(kind));
  const total = (field: "lines" | "right") => naming.reduce((sum, kind) => sum + kind[field], 0);
  return { kinds, share: total("right") / total("lines"), wrong: kinds.flatMap(({ wrong }) => wrong) };
}
