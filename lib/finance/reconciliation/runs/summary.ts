// A reconciliation's counts and totals.
import type { Sum, Summary } from "@/db/formats/reconciliation";
import { REASONS, type Reason } from "@/db/formats/words";
import { toMicros, type Micros } from "@/db/micros";
import { formatAmount } from "@/lib/kernel/money/amount";
import type { OfficialRecord } from "@/lib/providers/contract/records";
import { isTaking, repeatedRows, signedOf, sumOfRows } from "../compare/rows";
import type { Passed } from "../compare/sift";
import { kindsOf, type Case } from "../gaps/describe";
import { summed } from "../sums";
import { Buckets, RULES } from "./buckets";
import { bucketOf, netOf, noShare, sharesOf, type Share } from "./shares";

const UNLISTED_FIELDS = {
  missing_at_provider: "paid",
  capture_unlisted: "paid",
  refund_unlisted: "refunded",
  dispute_unlisted: "disputed",
} as const;

const counted = (count: number, what: string, text: string) =>
  count > 0 ? [`${count} ${what}${count === 1 ? "" : "s"} ${text}`] : [];

export class Tally {
  records = 0;
  readonly buckets = new Buckets();
  private unpaid = 0;
  private agreed = 0;
  private gaps = 0;
  private readonly excused = { timing: 0, history: 0 };
  private booked = { count: 0, sums: [] as Sum[] };
  private readonly currencies = new Map<
    string,
    { official: Share; ours: Share; explained: Map<Reason, { count: number; amount: Micros }> }
  >();

  addPassed({ inRange, isPaid, currency, count, amount, refunded, signed, signedCurrency }: Passed): void {
    const { buckets } = this;
    const inside = () => (isPaid ? buckets.place("agreed") : buckets.place("aside", RULES.unpaid));
    buckets.count(inRange ? inside() : buckets.place("outside"), count, { amount: signed, currency: signedCurrency });
    if (inRange) this.agreed += count;
    if (!inRange || !isPaid) return;
    for (const side of ["official", "ours"] as const)
      this.add(currency, side, { count, paid: toMicros(amount), refunded: toMicros(refunded), disputed: 0n });
  }

  /** `excuse` says why a difference raises no gap. */
  addCase(found: Case, excuse?: "timing" | "history"): void {
    const { official, ours, verdict } = found;
    const kinds = excuse ? [] : kindsOf(verdict);
    this.gaps += kinds.length;
    if (excuse) this.excused[excuse]++;
    else if (verdict.excuse === "unpaid") this.unpaid++;
    else if (kinds.length === 0 && verdict.theirs) this.agreed++;
    for (const row of official.entries)
      this.buckets.put(row.line, this.buckets.place(...bucketOf(row, found, excuse)), signedOf(row));

    const shares = sharesOf(found);
    const net = new Map<string, Micros>();
    const ourCurrency = ours.derived.currency;
    for (const [side, currency, sign] of [
      ["official", verdict.theirs?.currency, 1n],
      ["ours", ourCurrency, -1n],
    ] as const) {
      if (!currency || !(verdict.theirs ?? verdict.excuse)) continue;
      this.add(currency, side, shares[side]);
      net.set(currency, (net.get(currency) ?? 0n) + netOf(shares[side]) * sign);
    }
    // Rows that differ without a gap, such as a refund's on a payment that was taken back, wait for other news.
    for (const [currency, amount] of net)
      if (excuse ?? verdict.gap ?? amount) this.explain(currency, excuse ?? verdict.gap ?? "timing", amount);

    for (const { kind, amount } of verdict.unlisted) {
      const share = { ...noShare(), count: Number(kind === "missing_at_provider"), [UNLISTED_FIELDS[kind]]: amount };
      this.add(ourCurrency ?? "", "ours", share);
      this.explain(ourCurrency ?? "", excuse ?? kind, -netOf(share));
    }

    const again = repeatedRows(official).filter((row) => row.status === "paid" && official.entries.includes(row));
    const { currency } = again[0] ?? official.entries[0] ?? {};
    if (!verdict.listedTwice || !currency) return;
    const sumOfKind = (kind: string) => sumOfRows(again.filter((row) => row.kind === kind));
    const credits = again.filter(isTaking);
    const share = {
      count: credits.length,
      paid: sumOfRows(credits),
      refunded: sumOfKind("refund"),
      disputed: sumOfKind("dispute"),
    };
    this.add(currency, "official", share);
    this.explain(currency, excuse ?? "listed_twice", netOf(share));
  }

  /** For gaps that are about no payment, and so are in neither side's totals. */
  addGaps(sightings: { described: unknown[] }[]): void {
    for (const { described } of sightings) this.gaps += described.length;
  }

  addBookings(records: OfficialRecord[], sums: Sum[]): void {
    this.booked = { count: this.booked.count + records.length, sums: summed([...this.booked.sums, ...sums]) };
  }

  summary({ layout, notes, cannotCheck }: Pick<Summary, "layout" | "notes" | "cannotCheck">): Summary {
    const totals = [...this.currencies].map(([currency, { official, ours, explained }]) => {
      const show = (amount: Micros) => formatAmount(amount, currency);
      const showShare = (share: Share) => ({
        count: share.count,
        paid: show(share.paid),
        refunded: show(share.refunded),
        disputed: show(share.disputed),
        net: show(netOf(share)),
      });
      return {
        currency,
        official: showShare(official),
        ours: showShare(ours),
        difference: show(netOf(official) - netOf(ours)),
        explained: REASONS.flatMap((reason) => {
          const share = explained.get(reason);
          return share ? { reason, count: share.count, amount: show(share.amount) } : [];
        }),
      };
    });
    const { records, agreed, gaps, booked } = this;
    const outside = this.buckets.countIn("outside");
    return {
      layout,
      records,
      agreed,
      outside,
      gaps,
      booked,
      cannotCheck,
      totals: totals.sort((a, b) => a.currency.localeCompare(b.currency)),
      notes: [
        ...notes,
        ...counted(outside, "row", "lay outside the range, and went unchecked."),
        ...counted(this.unpaid, "unpaid payment", "never reached Quittance. No money moved, so that is no gap."),
        ...counted(this.excused.timing, "payment", "straddled the range's edge, or had news still on its way."),
        ...counted(this.excused.history, "payment", "lay before the day on which the books start, and raised no gap."),
      ],
    };
  }

  private of(currency: string) {
    const totals = this.currencies.get(currency) ?? {
      official: noShare(),
      ours: noShare(),
      explained: new Map<Reason, { count: number; amount: Micros }>(),
    };
    this.currencies.set(currency, totals);
    return totals;
  }

  private add(currency: string, side: "official" | "ours", { count, paid, refunded, disputed }: Share): void {
    const total = this.of(currency)[side];
    total.count += count;
    total.paid += paid;
    total.refunded += refunded;
    total.disputed += disputed;
  }

  private explain(currency: string, reason: Reason, amount: Micros): void {
    const { explained } = this.of(currency);
    const before = explained.get(reason) ?? { count: 0, amount: 0n };
    explained.set(reason, { count: before.count + 1, amount: before.amount + amount });
  }
}
