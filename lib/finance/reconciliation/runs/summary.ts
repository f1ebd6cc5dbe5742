// A reconciliation's counts and totals.
import type { Sum, Summary } from "@/db/formats/reconciliation";
import { REASONS, type Reason } from "@/db/formats/words";
import { toMicros, type Micros } from "@/db/micros";
import type { Derived } from "@/lib/books/payments/derive";
import { formatAmount, sumOf } from "@/lib/kernel/money/amount";
import type { OfficialRecord } from "@/lib/providers/contract/records";
import { repeatedEntries } from "../compare/file-facts";
import type { Agreed } from "../compare/sift";
import { kindsOf, type Case } from "../gaps/describe";
import { summed } from "../sums";

interface Share {
  count: number;
  paid: Micros;
  refunded: Micros;
}

const noShare = (): Share => ({ count: 0, paid: 0n, refunded: 0n });
const counted = (count: number, what: string, text: string) =>
  count > 0 ? [`${count} ${what}${count === 1 ? "" : "s"} ${text}`] : [];

export class Tally {
  records = 0;
  outside = 0;
  unpaid = 0;
  private agreed = 0;
  private gaps = 0;
  private readonly excused = { timing: 0, history: 0 };
  private booked = { count: 0, sums: [] as Sum[] };
  private readonly currencies = new Map<
    string,
    { official: Share; ours: Share; explained: Map<Reason, { count: number; amount: Micros }> }
  >();

  addAgreed({ currency, count, paid, amount, refunded }: Agreed): void {
    this.agreed += count;
    for (const side of ["official", "ours"] as const)
      this.add(currency, side, { count: paid, paid: toMicros(amount), refunded: toMicros(refunded) });
  }

  /** `excuse` says why a difference raises no gap. */
  addCase({ official, ours, verdict }: Case, excuse?: "timing" | "history"): void {
    const { theirs, checked } = verdict;
    const kinds = excuse ? [] : kindsOf(verdict);
    this.gaps += kinds.length;
    if (excuse) this.excused[excuse]++;
    else if (verdict.excuse === "unpaid") this.unpaid++;
    else if (kinds.length === 0) this.agreed++;

    const statesPayment = !theirs || theirs.status !== null;
    const shareOf = ({ status, received, refunded }: Derived): Share => ({
      count: Number(statesPayment && status === "paid"),
      paid: statesPayment ? received : 0n,
      refunded: checked.includes("refund_differs") ? refunded : 0n,
    });
    const net = new Map<string, Micros>();
    for (const [side, derived, sign] of [
      ["official", theirs, 1n],
      ["ours", ours.derived, -1n],
    ] as const) {
      if (!derived?.currency) continue;
      const share = shareOf(derived);
      this.add(derived.currency, side, share);
      net.set(derived.currency, (net.get(derived.currency) ?? 0n) + (share.paid - share.refunded) * sign);
    }
    const reason = excuse ?? verdict.gap;
    if (reason) for (const [currency, amount] of net) this.explain(currency, reason, amount);

    const again = repeatedEntries(official.entries);
    if (!again[0]) return;
    const credits = again.filter(({ kind, status }) => status === "paid" && (kind === "payment" || kind === "capture"));
    const paid = sumOf(credits.map(({ amount }) => toMicros(amount)));
    this.add(again[0].currency, "official", { count: credits.length, paid, refunded: 0n });
    this.explain(again[0].currency, excuse ?? "listed_twice", paid);
  }

  addBookings(records: OfficialRecord[], sums: Sum[]): void {
    this.booked = { count: this.booked.count + records.length, sums: summed([...this.booked.sums, ...sums]) };
  }

  summary({ layout, notes, cannotCheck }: Pick<Summary, "layout" | "notes" | "cannotCheck">): Summary {
    const totals = [...this.currencies].map(([currency, { official, ours, explained }]) => {
      const show = (amount: Micros) => formatAmount(amount, currency);
      const showShare = ({ count, paid, refunded }: Share) => ({
        count,
        paid: show(paid),
        refunded: show(refunded),
        net: show(paid - refunded),
      });
      return {
        currency,
        official: showShare(official),
        ours: showShare(ours),
        difference: show(official.paid - official.refunded - ours.paid + ours.refunded),
        explained: REASONS.flatMap((reason) => {
          const share = explained.get(reason);
          return share ? { reason, count: share.count, amount: show(share.amount) } : [];
        }),
      };
    });
    const { records, agreed, outside, gaps, booked } = this;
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
        ...counted(this.outside, "row", "lay outside the range, and went unchecked."),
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

  private add(currency: string, side: "official" | "ours", { count, paid, refunded }: Share): void {
    const total = this.of(currency)[side];
    total.count += count;
    total.paid += paid;
    total.refunded += refunded;
  }

  private explain(currency: string, reason: Reason, amount: Micros): void {
    const { explained } = this.of(currency);
    const before = explained.get(reason) ?? { count: 0, amount: 0n };
    explained.set(reason, { count: before.count + 1, amount: before.amount + amount });
  }
}
