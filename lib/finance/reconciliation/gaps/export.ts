import type { CsvColumn } from "@/lib/kernel/exports/csv";
import type { GapView } from "./view";

type Listed = Pick<GapView, "externalId" | "kind" | "cause" | "amount" | "currency" | "ours" | "official">;

/** What a gap's row starts with, in the list's export and in a report. */
export const GAP_COLUMNS: CsvColumn<Listed>[] = [
  { header: "Payment", text: (gap) => gap.externalId },
  { header: "Kind", text: (gap) => gap.kind },
  { header: "Cause", text: (gap) => gap.cause },
  { header: "At risk", money: (gap) => gap },
  { header: "Currency", text: (gap) => gap.currency },
  ...(["official", "ours"] as const).flatMap((side): CsvColumn<Listed>[] => {
    const whose = side === "ours" ? "Our" : "Official";
    return [
      { header: `${whose} status`, text: (gap) => gap[side]?.status },
      { header: `${whose} amount`, money: (gap) => ({ amount: gap[side]?.amount, currency: gap[side]?.currency }) },
      { header: `${whose} currency`, text: (gap) => gap[side]?.currency },
    ];
  }),
];

export const LIST_COLUMNS: CsvColumn<GapView>[] = [
  ...GAP_COLUMNS,
  { header: "Source", text: (gap) => gap.source },
  { header: "Time", instant: (gap) => gap.at },
  { header: "Owner", text: (gap) => gap.exception.owner.email },
  { header: "Resolution", text: (gap) => gap.exception.resolution ?? "open" },
];
