// Whether a line is a provider's payout: by its reference, else by currency, exact amount and a few days.
import { and, between, eq, inArray } from "drizzle-orm";
import { isAnyOf } from "@/db/bulk";
import { toDecimal, type Micros } from "@/db/micros";
import { bankAccounts, bankLines } from "@/db/schema/bank";
import { payouts, type Payout } from "@/db/schema/payouts";
import { sources, type Source } from "@/db/schema/sources";
import { compact } from "@/lib/books/bank-accounts/number";
import { addDays, dayOf, startOfDay } from "@/lib/kernel/calendar/days";
import type { Context } from "@/lib/kernel/context";
import { groupBy } from "@/lib/kernel/grouping";
import { magnitudeOf, spellAmount, sumOf } from "@/lib/kernel/money/amount";
import { isBank } from "@/lib/providers/bank/bank";
import { providerOf } from "@/lib/providers/registry";
import { wordsOf } from "./payer";
import { anchorOf, digitAnchorsIn, findReference, scan } from "./references";
import { doubt, type Line, type Verdict } from "./verdict";

/** A line is sought from the day before a payout left until this long after it was expected. */
const DAYS_LATE = 7;
const DAYS_BY_REFERENCE = 90;
const LEAST_REFERENCE_CHARS = 8;
/** Fewer digits, with no letter among them, may as well be a date or an invoice's number. */
const LEAST_TELLING_DIGITS = 12;
/** Adyen's reference is this token among other words, which banks reorder and cut. */
const ADYEN_TOKEN = /TX\d{6,}XT/;

type Words = Pick<Line, "text" | "name">;

export interface Awaited extends Payout {
  source: Source;
  references: string[];
  firstDay: string;
  lastDay: string;
}

/** What the bank has yet to show of it. */
export const missingOf = ({ amount, arrivedAmount }: Payout): Micros => amount - (arrivedAmount ?? 0n);

export const referencesOf = ({ externalId, bankReference }: Payout): string[] =>
  [externalId, bankReference, ADYEN_TOKEN.exec(`${externalId} ${bankReference}`)?.[0]].flatMap((reference) =>
    reference && /\d/.test(reference) && compact(reference).length >= LEAST_REFERENCE_CHARS ? reference : [],
  );

/** A source's own name will not do: it may be the company's, which stands in its invoices' numbers. */
function providerWordOf(source: Source): string | undefined {
  const provider = providerOf(source);
  if (isBank(source) || source.provider === "standard") return undefined;
  return wordsOf((provider.titleOf ? provider.titleOf(source.settings) : provider.title) ?? "")[0];
}

const nameOf = ({ externalId, source }: Awaited): string => `payout ${externalId} of ${source.name}`;

/** The payouts around a batch's days. It keeps count of what the batch's own lines bring. */
export class AwaitedPayouts {
  private readonly byAnchor: Map<string, { payout: Awaited; reference: string }[]>;
  private readonly byAmount: Map<Micros, Awaited[]>;
  private readonly providerWords: Map<number, string | undefined>;
  private contenders = new Map<Micros, (Words & Pick<Line, "id" | "bookedOn" | "currency">)[]>();

  private constructor(
    readonly all: Awaited[],
    live: Source[],
  ) {
    const references = all.flatMap((payout) => payout.references.map((reference) => ({ payout, reference })));
    this.byAnchor = groupBy(references, ({ reference }) => anchorOf(reference));
    this.byAmount = groupBy(all, ({ amount }) => amount);
    this.providerWords = new Map(live.map((source) => [source.id, providerWordOf(source)]));
  }

  static async around(
    ctx: Context,
    lines: Pick<Line, "bookedOn" | "amount">[],
    timeZone: string,
  ): Promise<AwaitedPayouts> {
    const days = lines.map(({ bookedOn }) => bookedOn).sort();
    const [first = "", last = first] = [days[0], days.at(-1)];
    const live = await ctx.db.select().from(sources).where(eq(sources.mode, "live"));
    const [from, to] = [
      startOfDay(addDays(first, -DAYS_BY_REFERENCE), timeZone),
      startOfDay(addDays(last, DAYS_LATE), timeZone),
    ];
    const rows = await ctx.db
      .select()
      .from(payouts)
      .where(between(payouts.sentAt, from, to))
      .orderBy(payouts.sentAt);
    const all = rows.flatMap((payout) => {
      const source = live.find(({ id }) => id === payout.sourceId);
      if (!source) return [];
      const isAwaited = payout.arrivedAmount === null && payout.endedAt === null;
      const [earlier = "", later = ""] = isAwaited
        ? [dayOf(payout.sentAt, timeZone), payout.expectedOn ?? []].flat().sort()
        : [];
      const window = isAwaited
        ? { firstDay: addDays(earlier, -1), lastDay: addDays(later || earlier, DAYS_LATE) }
        : { firstDay: "", lastDay: "" };
      return { ...payout, source, references: referencesOf(payout), ...window };
    });
    const awaited = new AwaitedPayouts(all, live);
    const amounts = lines.flatMap(({ amount }) => (awaited.awaits(amount) ? toDecimal(amount) : []));
    if (amounts.length > 0) await awaited.loadContenders(ctx, amounts, addDays(first, -31), addDays(last, 31));
    return awaited;
  }

  private async loadContenders(ctx: Context, amounts: string[], firstDay: string, lastDay: string): Promise<void> {
    const { id, amount, bookedOn, text, name, state } = bankLines;
    const rows = await ctx.db
      .select({ id, amount, bookedOn, text, name, currency: bankAccounts.currency })
      .from(bankLines)
      .innerJoin(bankAccounts, eq(bankAccounts.id, bankLines.accountId))
      .where(and(isAnyOf(amount, amounts), between(bookedOn, firstDay, lastDay), inArray(state, ["new", "unmatched"])));
    this.contenders = groupBy(rows, (row) => row.amount);
  }

  awaits(amount: Micros): boolean {
    return this.byAmount.get(amount)?.some(({ arrivedAmount, endedAt }) => arrivedAmount === null && !endedAt) ?? false;
  }

  /** The sources whose provider sent the line, going by its sender's name or else its text. */
  sendersOf({ name, text }: Words): number[] {
    if (this.providerWords.size === 0) return [];
    const words = wordsOf(name ?? text);
    return [...this.providerWords].flatMap(([id, word]) => (word && words.includes(word) ? id : []));
  }

  namedBy(line: Words & Pick<Line, "reference" | "amount">): Awaited[] {
    if (this.byAnchor.size === 0) return [];
    const { text, reference, amount } = line;
    const said = reference ? `${text}, ${reference}` : text;
    const likely = digitAnchorsIn(said).flatMap((anchor) => this.byAnchor.get(anchor) ?? []);
    const scanned = likely.length > 0 ? scan(said) : undefined;
    const isThere = (own: string) =>
      scanned && findReference(scanned, own).some(({ fit }) => fit !== "doubtful" || compact(own).length >= 14);
    const isTelling = (own: string, payout: Awaited) =>
      /[A-Za-z]/.test(own) ||
      compact(own).length >= LEAST_TELLING_DIGITS ||
      magnitudeOf(amount) === magnitudeOf(payout.amount) ||
      this.sendersOf(line).includes(payout.sourceId);
    const named = likely.filter((each) => isThere(each.reference) && isTelling(each.reference, each.payout));
    return [...new Set(named.map(({ payout }) => payout))];
  }

  /** Undefined if it names none. A wrong amount is still that payout, which then is short. */
  byReference(line: Line): Verdict | undefined {
    const named = this.namedBy(line);
    const [first] = named;
    if (!first) return undefined;
    const same = named.filter(({ currency }) => currency === line.currency);
    if (same.length === 0) return doubt(`It names ${nameOf(first)}, which is in ${first.currency}.`);
    const open = same.filter((payout) => missingOf(payout) * line.amount > 0n);
    const exact = open.filter((payout) => missingOf(payout) === line.amount);
    const [only] = exact.length === 1 ? exact : same.length === 1 && line.amount > 0n ? open : [];
    if (only) return arrive([[only, line.amount]], `It has the reference of ${nameOf(only)}.`);
    if (open.length > 1 && sumOf(open.map(missingOf)) === line.amount)
      return arrive(
        open.map((payout) => [payout, missingOf(payout)]),
        `It has the references of ${open.length} payouts, and their sum.`,
      );
    if (same.length === 1 && first.arrivedAmount === -line.amount)
      return arrive([[first, line.amount]], `It takes back ${nameOf(first)}.`);
    const shown = spellAmount(first.arrivedAmount ?? 0n, first.currency);
    return doubt(
      same.length > 1
        ? "It has the reference of several payouts."
        : `It names ${nameOf(first)}, of which the bank has shown ${shown}.`,
    );
  }

  /** Undefined if no payout of its amount is awaited. `rival` says what else it could be, if anything. */
  byAmountAlone(line: Line, rival: string | undefined): Verdict | undefined {
    const isInTime = ({ firstDay, lastDay, currency }: Awaited, other: Pick<Line, "bookedOn" | "currency">) =>
      currency === other.currency && other.bookedOn >= firstDay && other.bookedOn <= lastDay;
    const timely = this.byAmount
      .get(line.amount)
      ?.filter((payout) => payout.arrivedAmount === null && isInTime(payout, line));
    if (!timely?.length) return undefined;
    const senders = this.sendersOf(line);
    const fitting = senders.length > 0 ? timely.filter(({ sourceId }) => senders.includes(sourceId)) : timely;
    const [payout, second] = fitting;
    if (!payout) return doubt("It has the amount of a payout, but comes from another provider.");
    if (second) return doubt(`${fitting.length} payouts of this amount were expected around its day.`);
    if (rival && senders.length === 0) return doubt(`It has the amount of ${nameOf(payout)}, but ${rival}.`);
    const contends = (other: Words) => {
      const theirs = this.sendersOf(other);
      return theirs.length > 0 ? theirs.includes(payout.sourceId) : senders.length === 0;
    };
    const twin = this.contenders
      .get(line.amount)
      ?.some((other) => other.id !== line.id && isInTime(payout, other) && contends(other));
    if (twin) return doubt(`It has the amount of ${nameOf(payout)}, and so has another line.`);
    return arrive(
      [[payout, line.amount]],
      `It has the amount of ${nameOf(payout)}, the only one expected around its day.`,
    );
  }
}

function arrive(arrivals: [Awaited, Micros][], note: string): Verdict {
  for (const [payout, amount] of arrivals) payout.arrivedAmount = (payout.arrivedAmount ?? 0n) + amount;
  return {
    state: "payout",
    note,
    shares: arrivals.map(([{ id }, amount]) => ({ kind: "payout", targetId: id, amount })),
  };
}
