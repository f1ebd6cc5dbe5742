import type { Claims } from "@/db/formats/claims";
import type { Side, Sides } from "@/db/formats/gaps";
import type { Official } from "@/db/formats/official";
import type { Sum } from "@/db/formats/reconciliation";
import { toMicros, type Micros } from "@/db/micros";
import type { Gap, GapKind } from "@/db/schema/reconciliation";
import type { Source } from "@/db/schema/sources";
import { PART_FIELDS, weighClaims } from "@/lib/books/payments/claims";
import { derivePayment, type Derived } from "@/lib/books/payments/derive";
import { formatAmount, magnitudeOf, spellAmount, sumOf } from "@/lib/kernel/money/amount";
import { judge, type Verdict } from "../compare/judge";
import type { PartKind } from "../compare/match-parts";
import { repeatedMoney } from "../compare/rows";
import type { Unlisted } from "../compare/unlisted";
import { amountOf, showSide, type Ours } from "../compare/sides";
import { changeBetween } from "../sums";

/** One payment, judged. */
export interface Case {
  source: Source;
  externalId: string;
  official: Official;
  ours: Ours;
  verdict: Verdict;
}

type PaymentGap = NonNullable<Verdict["gap"]> | Verdict["unlisted"][number]["kind"] | "listed_twice";

export type Described = Pick<
  Gap,
  | ("externalId" | "kind" | "cause" | "official" | "sides" | "origin" | "holdsRecord" | "at")
  | ("amount" | "currency" | "claims" | "fix" | "paymentId" | "seenRevision")
>;

export const kindsOf = ({ gap, listedTwice, unlisted }: Verdict): PaymentGap[] => [
  ...(gap ? [gap] : []),
  ...unlisted.map(({ kind }) => kind),
  ...(listedTwice ? ["listed_twice" as const] : []),
];

const spellFees = ({ fees }: Derived) => [...fees].map(([code, fee]) => spellAmount(fee, code)).join(" and ") || "none";

function rowsAtOdds({ entries }: Official, { differences }: Verdict): string {
  const rows = differences.flatMap((difference) => difference.rows);
  const lines = rows.filter((row) => entries.includes(row)).map(({ line }) => line);
  if (lines.length > 0 || rows.length === 0) return "";
  return " The row that differs is in a statement of another period.";
}

/** A refund or dispute that is not booked, and whose row gives only what it cost in the balance's currency. */
const convertedPart = ({ listsConverted }: Official, ours: Derived, { gap, differences }: Verdict) =>
  differences.find(
    ({ fact }) => listsConverted && gap === `${fact.kind}_differs` && fact.moved && fact.currency !== ours.currency,
  )?.fact;

const surplusOf = ({ claims }: Verdict, kind: PartKind): Micros =>
  toMicros(claims.find((claim) => claim.kind === kind)?.surplus ?? "0");

function claimsOf(kind: PaymentGap, { official: { counted }, ours, verdict }: Case): Claims {
  const unlisted = verdict.unlisted.flatMap((one) => (one.kind === kind && one.claim) || []);
  const own = kind === verdict.gap ? verdict.claims : unlisted;
  return own.length > 0 ? { own, counted, seen: ours.payment?.parts ?? null } : { own };
}

/** Why a gap about refunds or disputes may not be for what its two sums differ by. */
function besidesSums(kind: PartKind, found: Case, sumsDifferBy: Micros, currency: string): string {
  const { official, ours, verdict } = found;
  const surplus = surplusOf(verdict, kind);
  const { unclear } = weighClaims(claimsOf(`${kind}_differs`, found), ours.facts, currency);
  const leftOut = official.counted ? "what other gaps count" : "what has happened since";
  const amount = spellAmount(magnitudeOf(surplus), currency);
  return [
    surplus === sumsDifferBy ? "" : ` Apart from ${leftOut}, they differ by ${amount}.`,
    unclear > 0n
      ? ` A later refund of ${spellAmount(unclear, currency)} counts as a new one, and may be part of that.`
      : "",
  ].join("");
}

function explain(kind: PaymentGap, found: Case) {
  const { externalId, official, verdict } = found;
  const ours = found.ours.derived;
  const theirs = verdict.theirs ?? ours;
  const currency = theirs.currency ?? "";
  const who = official.origin === "file" ? "the file" : "the provider";
  const [theirAmount, ourAmount] = [amountOf(theirs), amountOf(ours)];
  const spell = (amount: Micros) => spellAmount(amount, currency);
  const differs = (what: string, their: string, our: string) =>
    `${what} of ${externalId} is ${their} according to ${who}, and ${our} here.`;
  const parts = (what: string, of: PartKind) => {
    const [their, our] = [theirs[PART_FIELDS[of]], ours[PART_FIELDS[of]]];
    const more = besidesSums(of, found, their - our, currency) + rowsAtOdds(official, verdict);
    return { amount: surplusOf(verdict, of), cause: differs(what, spell(their), spell(our)) + more };
  };
  const converted = kind === verdict.gap && convertedPart(official, ours, verdict);
  if (converted) {
    const amount = toMicros(converted.amount);
    const cause = `The file lists a ${converted.kind} of ${spellAmount(amount, converted.currency ?? "")} on ${externalId} that is not booked. To book it, pull those days, or export the report with the customer_facing columns.`;
    return { amount, cause, currency: converted.currency };
  }
  switch (kind) {
    case "missing_here":
      return theirs.status
        ? {
            amount: theirAmount,
            cause: `${externalId} is ${theirs.status} with ${spell(theirAmount)} according to ${who}, and unknown here.`,
          }
        : {
            amount: toMicros(official.entries[0]?.amount ?? "0"),
            cause: `Money went back on ${externalId} according to ${who}, and that payment is unknown here.`,
          };
    case "missing_at_provider":
      return {
        amount: ourAmount,
        cause: `${externalId} is booked here as paid with ${spell(ourAmount)}, and ${who} does not list it.`,
      };
    case "status_differs":
      return {
        amount: theirAmount || ourAmount,
        cause: differs("The status", theirs.status ?? "paid", ours.status ?? ""),
      };
    case "currency_differs":
      return {
        amount: theirAmount,
        cause: differs("The amount", spell(theirAmount), spellAmount(ourAmount, ours.currency ?? "")),
      };
    case "amount_differs":
      return { amount: theirAmount - ourAmount, cause: differs("The amount", spell(theirAmount), spell(ourAmount)) };
    case "refund_differs":
      return parts("The refunded amount", "refund");
    case "dispute_differs":
      return parts("The disputed amount", "dispute");
    case "capture_unlisted":
    case "refund_unlisted":
    case "dispute_unlisted": {
      const { amount = 0n, names = [] } = verdict.unlisted.find((unlisted) => unlisted.kind === kind) ?? {};
      const word = kind.replace("_unlisted", "");
      const [what, them] = names.length > 1 ? [`${names.length} ${word}s`, "are"] : [`A ${word}`, "is"];
      const sum = spellAmount(amount, ours.currency ?? "");
      const cause = `${what} of ${sum} on ${externalId} ${them} booked here, and in no statement so far.`;
      return { amount, cause, currency: ours.currency ?? undefined };
    }
    case "fee_differs": {
      const fee = changeBetween(ours, verdict.after.derived).find((sum) => sum.kind === "fee");
      const cause = differs("The fee", spellFees(theirs), spellFees(ours));
      return { amount: toMicros(fee?.amount ?? "0"), currency: fee?.currency, cause };
    }
    case "listed_twice": {
      const lines = official.entries.slice(0, 10).map(({ line }) => line);
      const repeats = repeatedMoney(official);
      const amount = sumOf(repeats.map((entry) => toMicros(entry.amount)));
      if (repeatedMoney({ ...official, elsewhere: undefined }).length < repeats.length)
        return { amount, cause: `${externalId} is settled in two batches, with no reversal between them.` };
      return { amount, cause: `The file lists ${externalId} more than once, on lines ${lines.join(", ")}.` };
    }
  }
}

function officialSide({ theirs, checked }: Verdict): Side | null {
  if (!theirs) return null;
  const side = showSide(theirs);
  const ifChecked = <T>(kind: GapKind, value: T) => (checked.includes(kind) ? value : null);
  return {
    ...side,
    amount: ifChecked("amount_differs", side.amount),
    refunded: ifChecked("refund_differs", side.refunded),
    disputed: ifChecked("dispute_differs", side.disputed),
    fees: ifChecked("fee_differs", side.fees),
  };
}

/** The row was written when a debit began, and the statement is too young to show whether the money came. */
const mayStillFail = (kind: PaymentGap, { official, ours, verdict }: Case): boolean =>
  kind === verdict.gap &&
  verdict.theirs?.status === "paid" &&
  ours.derived.status !== "paid" &&
  official.entries.some(({ dueBy = 0 }) => dueBy > official.asOf);

const DEBIT_NOTE =
  " It may be a bank debit that is still on its way, so the row cannot be applied. Its notification, a pull or a later statement will tell.";

/** Null where the record cannot fix it: it is not enough to unpay a payment, or to unsay a refund that was announced. */
function fixOf(kind: PaymentGap, found: Case): Sum[] | null {
  const { source, externalId, official, ours, verdict } = found;
  const undoing = verdict.unlisted.find((unlisted) => unlisted.kind === kind)?.undoing;
  if (undoing) return changeBetween(ours.derived, derivePayment([...ours.facts, ...undoing]));
  if (kind !== verdict.gap || convertedPart(official, ours.derived, verdict) || mayStillFail(kind, found)) return null;
  const { after } = verdict;
  const mends =
    kind === "missing_here" ? after.derived.status !== null : judge(source, externalId, official, after).gap !== kind;
  return mends ? changeBetween(ours.derived, after.derived) : null;
}

/** Our side, less the captures, refunds or disputes that no record lists. */
function withoutUnlisted({ kind, amount }: Unlisted, ours: Derived): Side | null {
  if (kind === "missing_at_provider") return null;
  const currency = ours.currency ?? "";
  if (kind === "capture_unlisted")
    return { ...NO_SIDE, currency, status: "paid", amount: formatAmount(ours.received - amount, currency) };
  const field = kind === "refund_unlisted" ? "refunded" : "disputed";
  return { ...NO_SIDE, currency, [field]: formatAmount(ours[field] - amount, currency) };
}

const NO_SIDE = { status: null, amount: null, refunded: null, disputed: null, fees: null, at: null };

/** A gap is named for the first field that differs, and puts at risk what all of them differ by. */
function withLaterFields(first: { amount: Micros; cause: string; currency?: string }, kind: PaymentGap, found: Case) {
  const { theirs, gap, checked } = found.verdict;
  const ours = found.ours.derived;
  if (!theirs || kind !== gap || !ours.status || theirs.currency !== ours.currency) return first;
  const received = checked.includes("amount_differs") ? theirs.received - ours.received : 0n;
  const [theirFee = 0n, ourFee = 0n] = [theirs, ours].map(({ fees }) => fees.get(ours.currency ?? ""));
  const net = magnitudeOf(
    received -
      surplusOf(found.verdict, "refund") -
      surplusOf(found.verdict, "dispute") -
      (ourFee === 0n ? 0n : theirFee - ourFee),
  );
  if (net <= magnitudeOf(first.amount)) return first;
  const cause = `${first.cause} With its refunds, disputes and fees, the two differ by ${spellAmount(net, ours.currency ?? "")}.`;
  return { ...first, amount: net, cause };
}

const dayIn = ({ from, to }: Official, at: number): Date => new Date(Math.min(Math.max(at, from), to - 1));

export function describeGap(kind: PaymentGap, found: Case): Described {
  const { externalId, official, ours, verdict } = found;
  const explained = withLaterFields(explain(kind, found), kind, found);
  const dated = verdict.theirs ?? ours.derived;
  const unlisted = verdict.unlisted.find((one) => one.kind === kind);
  const at = unlisted?.at ?? dated.paidAt ?? dated.createdAt ?? official.entries[0]?.when.from ?? official.from;
  const currency = explained.currency ?? dated.currency ?? "";
  const fix = fixOf(kind, found);
  return {
    externalId,
    kind,
    cause: explained.cause + (mayStillFail(kind, found) ? DEBIT_NOTE : ""),
    official: unlisted?.names.length ? { ...official, sought: unlisted.names } : official,
    sides: {
      ours: ours.derived.status ? showSide(ours.derived) : null,
      official: unlisted ? withoutUnlisted(unlisted, ours.derived) : officialSide(verdict),
    },
    origin: official.origin,
    holdsRecord: official.records.length > 0 || official.entries.some(({ payer }) => payer),
    at: dayIn(official, at),
    amount: magnitudeOf(explained.amount),
    currency,
    claims: claimsOf(kind, found),
    fix,
    paymentId: ours.payment?.id ?? null,
    seenRevision: ours.payment?.revision ?? null,
  };
}

/** Positive where it adds to the provider's balance. */
type Money = { amount: Micros; currency: string };

const plainSide = (money: Money | null): Side | null =>
  money && { ...NO_SIDE, currency: money.currency, amount: formatAmount(money.amount, money.currency) };

/** A gap that is about no payment. */
export function describePlainGap(
  kind: Exclude<GapKind, PaymentGap>,
  externalId: string,
  official: Official,
  facts: Pick<Gap, "cause" | "currency" | "amount"> & { at?: number; amounts: Record<keyof Sides, Money | null> },
): Described {
  const { at = official.from, amounts, ...rest } = facts;
  return {
    ...rest,
    externalId,
    kind,
    official,
    sides: { ours: plainSide(amounts.ours), official: plainSide(amounts.official) },
    origin: official.origin,
    holdsRecord: false,
    at: dayIn(official, at),
    amount: magnitudeOf(facts.amount),
    claims: null,
    fix: null,
    paymentId: null,
    seenRevision: null,
  };
}
