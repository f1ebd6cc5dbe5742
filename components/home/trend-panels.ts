// What each panel of the trends says, draws and opens.
import type { Outputs } from "@/components/api/client";
import { formatCount, formatDuration, plural } from "@/components/ui/format";
import { spellNumber } from "@/components/ui/locale";
import type { Tone } from "@/components/ui/tone";

export type Figures = Outputs["home"]["trends"]["total"];
type Delay = Figures["toBooking"];

export interface Panel {
  title: string;
  figure(total: Figures): { value: string; hint: string };
  series: { key: string; label: string; tone: Tone }[];
  counts(day: Figures): Record<string, number>;
  /** The list that it opens, with that list's own filters. */
  list: { path: string; filters?: Record<string, string> };
}

const percent = (share: number) => spellNumber(share, { style: "percent", maximumFractionDigits: 1 });

const span = (seconds: number) => formatDuration(seconds * 1000);
const within = (seconds: number | null) => (seconds === null ? "over 30 d" : `under ${span(seconds)}`);

/** `quick` and `slow` are among the seconds that the server counts delays by. */
function delayPanel(title: string, of: (figures: Figures) => Delay, [quick, slow]: [number, number]) {
  const bandOf = (seconds: number | null) =>
    seconds === null || seconds > slow ? "slow" : seconds > quick ? "fair" : "quick";
  return {
    title,
    figure(total) {
      const { count, halfUnderSeconds, mostUnderSeconds } = of(total);
      if (count === 0) return { value: "—", hint: "None in these days" };
      return {
        value: `Half ${within(halfUnderSeconds)}`,
        hint: `95% ${within(mostUnderSeconds)}, of ${formatCount(count)}`,
      };
    },
    series: [
      { key: "quick", label: `Under ${span(quick)}`, tone: "success" },
      { key: "fair", label: `Under ${span(slow)}`, tone: "neutral" },
      { key: "slow", label: "Longer", tone: "warning" },
    ],
    counts(day) {
      const counts = { quick: 0, fair: 0, slow: 0 };
      for (const { underSeconds, count } of of(day).steps) counts[bandOf(underSeconds)] += count;
      return counts;
    },
  } satisfies Omit<Panel, "list">;
}

function partPanel(title: string, key: "refunds" | "disputes", tone: Tone): Panel {
  return {
    title,
    figure: (total) => ({
      value: formatCount(total[key]),
      hint: total.paid > 0 ? `${percent(total[key] / total.paid)} of paid payments` : "No paid payments",
    }),
    series: [{ key, label: title, tone }],
    counts: (day) => ({ [key]: day[key] }),
    list: { path: `/${key}` },
  };
}

export const PANELS: Panel[] = [
  {
    title: "Payments",
    figure: ({ paid, unsuccessful, successRate }) => ({
      value: successRate === null ? "—" : `${percent(successRate)} succeeded`,
      hint: `Of ${plural(paid + unsuccessful, "payment")} that ended`,
    }),
    series: [
      { key: "paid", label: "Paid", tone: "success" },
      { key: "unsuccessful", label: "Unsuccessful", tone: "warning" },
      { key: "unfinished", label: "Unfinished", tone: "neutral" },
    ],
    counts: ({ paid, unsuccessful, unfinished }) => ({ paid, unsuccessful, unfinished }),
    list: { path: "/payments" },
  },
  partPanel("Refunds", "refunds", "info"),
  partPanel("Disputes", "disputes", "danger"),
  {
    ...delayPanel("From provider to booking", ({ toBooking }) => toBooking, [10, 300]),
    list: { path: "/inbox", filters: { state: "applied" } },
  },
  {
    ...delayPanel("From booking to your app", ({ toApp }) => toApp, [10, 300]),
    list: { path: "/messages", filters: { tab: "delivered" } },
  },
  {
    ...delayPanel("Time to close an exception", ({ toClose }) => toClose, [14_400, 172_800]),
    list: { path: "/exceptions", filters: { tab: "closed" } },
  },
];
