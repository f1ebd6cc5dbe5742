// Whether a credit certainly pays the invoices or the wallet that its text names. Any doubt leaves it to a person.
import { DAY_MS } from "@/lib/kernel/durations";
import { spellAmount, sumOf } from "@/lib/kernel/money/amount";
import type { Mention, Payable } from "./payables";
import { kinshipWith, type Kinship } from "./payer";
import { INVOICE_WORDS, resemblanceTo, slipsInto } from "./references";
import { doubt, type Line, type Verdict } from "./verdict";

const MAX_READINGS = 64;
/** A customer may pay on an order, shortly before its invoice is issued. */
const PREPAYMENT_DAYS = 31;
const WALLET_WORDS = /^(?:WALLET|PORTFELA?|TOPUP|UP|DOLADOWANIE|ADOWANIE|GUTHABEN|BALANCE)$/;
/** A supplier that pays something back quotes its own invoice, which may have one of our numbers. */
const REFUND_WORDS = /refund|\bzwrot|erstattung|r(?:ue|ü|u)ckzahlung|terugbetaling|remboursement|reembolso|rimborso/i;

type Transfer = Pick<Line, "text" | "name" | "amount" | "currency" | "bookedOn">;

/** What else a transfer could be for. */
export interface Alternatives {
  /** The open invoices on which just the line's amount is owed. */
  rivals: Payable[];
  /** The open invoices on which as much is owed as on this one, and which no transfer beside it names. */
  twinsOf: (invoice: Payable) => Payable[];
}

interface Case extends Alternatives {
  line: Transfer;
  kinship: (customer: string | null) => Kinship;
}

const overlap = (a: Mention, b: Mention): boolean => a.start < b.end && b.start < a.end;
const lengthOf = ({ start, end }: Mention): number => end - start;

export const spellReferences = (payables: Payable[]): string =>
  payables
    .slice(0, 5)
    .map(({ reference }) => reference)
    .join(", ") + (payables.length > 5 ? " and others" : "");

/** A bare 15 or a plain word may be in any text by chance. */
function isTelling({ payable, label, isAlone }: Mention, { kinship }: Pick<Case, "kinship">): boolean {
  const { reference, kind, customer } = payable;
  const digits = reference.replace(/\D/g, "").length;
  if (isAlone || digits >= 6 || (digits > 0 && /[A-Za-z].*[A-Za-z]/.test(reference))) return true;
  return kind === "wallet"
    ? WALLET_WORDS.test(label)
    : INVOICE_WORDS.test(label) || (digits > 2 && kinship(customer) === "same");
}

/** Those that are no chance, and no mere part of a longer reference that stands there as it is written. */
export function tellingMentions(line: Pick<Line, "name" | "text">, mentions: Mention[]): Mention[] {
  const kinship = kinshipWith(line);
  const telling = mentions.filter((mention) => isTelling(mention, { kinship }));
  const isSwallowed = (mention: Mention) =>
    telling.some((other) => other.fit === "exact" && overlap(other, mention) && lengthOf(other) > lengthOf(mention));
  return telling.filter((mention) => !isSwallowed(mention));
}

/** Each way to take one reference from every stretch of the text that could be several. Undefined if there are too many. */
function readingsOf(mentions: Mention[]): Mention[][] | undefined {
  const stretches: Mention[][] = [];
  for (const mention of mentions) {
    const stretch = stretches.at(-1);
    if (stretch?.some((other) => overlap(other, mention))) stretch.push(mention);
    else stretches.push([mention]);
  }
  if (stretches.reduce((count, { length }) => count * length, 1) > MAX_READINGS) return undefined;
  return stretches.reduce<Mention[][]>(
    (readings, stretch) => readings.flatMap((reading) => stretch.map((mention) => [...reading, mention])),
    [[]],
  );
}

const payablesOf = (mentions: Mention[]): Payable[] => [...new Set(mentions.map(({ payable }) => payable))];
const owedOn = (invoices: Payable[]) => sumOf(invoices.map(({ owed }) => (owed > 0n ? owed : 0n)));

const isPerhapsADate = ({ isDateLike, isAlone }: Mention): boolean => isDateLike && !isAlone;

/** The amount cannot confirm a number that a slip would make of a twin's. Only the sender can. */
function possibleSlip(invoices: Payable[], { kinship, twinsOf }: Case): string | undefined {
  for (const invoice of invoices.filter(({ customer }) => kinship(customer) !== "same")) {
    const slips = slipsInto(invoice.reference);
    const twin = twinsOf(invoice).find(({ reference }) => slips(reference));
    if (twin)
      return `It names ${invoice.reference}, but ${twin.reference} has the same amount and nearly the same number, and its sender is not known to be the customer.`;
  }
  return undefined;
}

/** Why a reading whose amount fits may be wrong all the same. */
function objectionTo(reading: Mention[], all: Mention[], { line, kinship, rivals }: Case): string | undefined {
  const invoices = payablesOf(reading);
  const paid = invoices.find(({ owed, amount }) => owed <= 0n && amount === line.amount);
  if (paid) return `It also names ${paid.reference}, which is paid and has the same amount.`;
  const late = invoices.find(
    ({ since }) => since && Date.parse(since) - Date.parse(line.bookedOn) > PREPAYMENT_DAYS * DAY_MS,
  );
  if (late) return `It names ${late.reference}, which was issued long after it.`;
  if (invoices.every(({ customer }) => kinship(customer) === "same")) return undefined;

  const date = reading.find(isPerhapsADate);
  if (date && !reading.some(({ label }) => INVOICE_WORDS.test(label)))
    return `It may name ${date.payable.reference}, or only a date.`;
  if (REFUND_WORDS.test(line.text.replaceAll("\n", "")))
    return `It names ${spellReferences(invoices)}, but calls itself a refund.`;
  const others = payablesOf(all).filter((other) => !invoices.includes(other));
  const theirs = [...others, ...rivals].find(
    (other) => !invoices.includes(other) && kinship(other.customer) === "same",
  );
  if (theirs) return `It names ${spellReferences(invoices)}, but its sender is the customer of ${theirs.reference}.`;
  const strange = reading.find(({ payable }) => kinship(payable.customer) === "other");
  if (!strange) return undefined;
  const resembles = resemblanceTo(line.text);
  const near = rivals.find((rival) => !invoices.includes(rival) && resembles(rival.reference));
  const fault = `Its sender is not the customer of ${strange.payable.reference}`;
  if (near) return `${fault}, and ${near.reference} has the same amount and nearly the same number.`;
  return strange.fit === "loose" ? `${fault}, whose number is written differently.` : undefined;
}

function pay(invoices: Payable[], line: Transfer, note: string): Verdict {
  const open = invoices.filter(({ owed }) => owed > 0n);
  const shares = open.map(({ id, owed }) => ({
    kind: "invoice" as const,
    targetId: id,
    amount: owed < line.amount ? owed : line.amount,
  }));
  return { state: "payment", note, shares };
}

/** Without the amount to confirm the number, the sender must. */
function judgePart(mentions: Mention[], { line, kinship, rivals }: Case): Verdict {
  const invoices = payablesOf(mentions);
  const [invoice, owed] = [invoices[0], owedOn(invoices)];
  const named = spellReferences(invoices);
  if (owed === 0n) return doubt(`It names ${named}, on which nothing is owed.`);
  const isTheirOnly =
    invoices.length === 1 &&
    mentions.every(({ fit }) => fit === "exact") &&
    kinship(invoice?.customer ?? null) === "same" &&
    !rivals.some(({ customer }) => kinship(customer) === "same");
  if (isTheirOnly && line.amount < owed)
    return pay(invoices, line, `Its text names ${named}, and its sender is that customer.`);
  return doubt(`It names ${named}, on which ${spellAmount(owed, line.currency)} is owed.`);
}

function judgeInvoices(mentions: Mention[], facts: Case): Verdict {
  const { line } = facts;
  const usable = mentions.filter(({ fit, payable }) => fit !== "doubtful" && payable.currency === line.currency);
  if (usable.length === 0) {
    const foreign = payablesOf(mentions).find(({ currency }) => currency !== line.currency);
    if (foreign) return doubt(`It names ${foreign.reference}, which is in ${foreign.currency}.`);
    return doubt(`It has a number that may be ${spellReferences(payablesOf(mentions))}, or another.`);
  }
  const fitting = readingsOf(usable)?.filter((reading) => owedOn(payablesOf(reading)) === line.amount) ?? [];
  const [reading] = fitting;
  if (!reading) return judgePart(mentions, facts);
  const invoices = payablesOf(reading);
  if (payablesOf(fitting.flat()).length > invoices.length)
    return doubt(
      `Its text can be read as ${spellReferences(payablesOf(fitting.flat()))}, and the amount fits either way.`,
    );
  const objection = objectionTo(reading, mentions, facts) ?? possibleSlip(invoices, facts);
  return objection
    ? doubt(objection)
    : pay(invoices, line, `Its text names ${spellReferences(invoices)}, and the amount is what was owed.`);
}

function judgeWallets(mentions: Mention[], { line, kinship, rivals }: Case): Verdict {
  const wallets = payablesOf(mentions);
  const [wallet, named] = [wallets[0], `wallet ${spellReferences(wallets)}`];
  if (!wallet || wallets.length > 1 || !mentions.some(({ fit }) => fit === "exact"))
    return doubt(`It may name the ${named}.`);
  if (wallet.currency !== line.currency) return doubt(`It names the ${named}, which holds ${wallet.currency}.`);
  if (wallet.since && line.bookedOn <= wallet.since)
    return doubt(`It names the ${named}, whose imported balance may include this money.`);
  const isLabelled = mentions.some(({ label }) => WALLET_WORDS.test(label));
  if (!isLabelled && mentions.every(isPerhapsADate)) return doubt(`It may name the ${named}, or only a date.`);
  const rival = isLabelled ? undefined : rivals.find(({ customer }) => kinship(customer) !== "other");
  if (rival) return doubt(`It names the ${named}, but has just the amount that is owed on ${rival.reference}.`);
  return {
    state: "payment",
    note: `Its text names the ${named}.`,
    shares: [{ kind: "wallet", targetId: wallet.id, amount: line.amount }],
  };
}

/** Undefined if it names nothing. `mentions` are its telling ones, in the order of the text. */
export function judgeTransfer(line: Transfer, mentions: Mention[], alternatives: Alternatives): Verdict | undefined {
  if (mentions.length === 0) return undefined;
  const facts = { line, ...alternatives, kinship: kinshipWith(line) };
  const ofInvoices = mentions.filter(({ payable }) => payable.kind === "invoice");
  return ofInvoices.length > 0 ? judgeInvoices(ofInvoices, facts) : judgeWallets(mentions, facts);
}
