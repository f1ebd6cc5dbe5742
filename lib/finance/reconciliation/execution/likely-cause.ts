// A guess at why two sides disagree almost everywhere, from a sample of their gaps.
import type { Terms } from "@/db/formats/official";
import type { Disagreement } from "@/db/formats/reconciliation";
import { toMicros, type Micros } from "@/db/micros";
import type { GapKind } from "@/db/schema/reconciliation";
import type { Described } from "../gaps/describe";

/** A kind of gap is part of the pattern from this share of the sample. */
const TELLING_SHARE = 0.2;

const CAUSES: Partial<Record<GapKind, Partial<Record<Terms["origin"], string>>>> = {
  missing_here: {
    file: "The file's payments are unknown here. It may be another source's, or their notifications never came.",
    pull: "The provider's payments are unknown here. The API key may be another account's, or their notifications never came.",
  },
  missing_at_provider: {
    file: "The file lacks most of the payments. It may cover only some of these days, or have been filtered.",
    pull: "The provider does not know most of the payments. The API key may be another account's.",
  },
  amount_differs: { file: "The amounts differ. The column of amounts may be the wrong one." },
  currency_differs: { file: "The currencies differ. The file may give the amounts as they were converted." },
  status_differs: {
    file: "The statuses differ. The file's words may be mapped wrongly, or the last notifications never came.",
    pull: "The statuses differ. The provider may not be sending every type of notification.",
  },
  refund_differs: { file: "The refunds differ. The column of refunded amounts may be the wrong one." },
  fee_differs: { file: "The fees differ. The file may count tax in them, or their column may be the wrong one." },
  listed_twice: { file: "The file lists its payments twice. It may be two exports joined together." },
};

function causeOfAmounts(gaps: Described[]): string | undefined {
  const holds = (test: (theirs: Micros, ours: Micros) => boolean) =>
    gaps.filter(({ sides }) => test(toMicros(sides.official?.amount ?? "0"), toMicros(sides.ours?.amount ?? "0")))
      .length >
    gaps.length * 0.9;
  if (holds((theirs, ours) => theirs === ours * 100n))
    return "The file's amounts are 100 times those here. It probably gives them in minor units, such as cents.";
  if (holds((theirs, ours) => theirs * 100n === ours))
    return "The file's amounts are a hundredth of those here. They are probably not in minor units.";
  if (holds((theirs, ours) => theirs < ours))
    return "The file's amounts are lower than those here. Its column may be the net, after fees or tax.";
}

export function likelyCause(sample: Described[], totals: Disagreement["totals"], origin: Terms["origin"]): string {
  const ofKind = (kind: GapKind) => sample.filter((gap) => gap.kind === kind);
  const [first, second] = [...new Set(sample.map(({ kind }) => kind))]
    .filter((kind) => ofKind(kind).length >= sample.length * TELLING_SHARE)
    .sort((a, b) => ofKind(b).length - ofKind(a).length);
  if (first?.startsWith("missing_") && second?.startsWith("missing_")) {
    if (origin === "pull") return "The two sides share almost no payment. The API key may be another account's.";
    return totals.every(({ official, ours }) => official.paid === ours.paid)
      ? "The totals agree and the ids do not. The column of ids is probably the wrong one."
      : "The two sides share almost no payment. The file may be another account's, or its column of ids the wrong one.";
  }
  const ofAmounts = first === "amount_differs" && origin === "file" ? causeOfAmounts(ofKind(first)) : undefined;
  return ofAmounts ?? (first && CAUSES[first]?.[origin]) ?? "The differences show no one cause.";
}
