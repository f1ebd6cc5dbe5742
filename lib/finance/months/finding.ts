import type { Blocker } from "@/db/formats/closing";
import type { Reports } from "@/db/formats/month-reports";
import type { Period } from "@/lib/kernel/calendar/months";
import type { Context } from "@/lib/kernel/context";

interface Finding extends Pick<Blocker, "text" | "link"> {
  /** The records that its text only counts, so that a waiver does not pass to others. */
  covers?: string[];
}

export type Finder = (ctx: Context, period: Period, reports: Reports) => Promise<Finding[]> | Finding[];

export const MAX_LISTED = 20;

/** The first few singly, and the rest as one, so that none goes unmentioned. */
export function listed(findings: Finding[], what: string, link: string): Finding[] {
  const covers = findings.slice(MAX_LISTED).map((finding) => finding.link);
  const rest = covers.length > 0 ? [{ text: `${what} besides these: ${covers.length}`, link, covers }] : [];
  return [...findings.slice(0, MAX_LISTED), ...rest];
}
