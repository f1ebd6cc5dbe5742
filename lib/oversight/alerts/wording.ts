import { spellTime } from "@/lib/kernel/calendar/days";
import { excerpt } from "@/lib/kernel/text";
import { sumByCurrency } from "@/lib/registers/exceptions/at-risk";
import { EXCEPTION_KINDS, type ExceptionKind } from "@/lib/registers/exceptions/kinds";
import type { Share } from "./choose";

const MAX_ITEMS_SPELLED = 10;
const STAGE_WORDS = { assigned: "Assigned", urgent: "Urgent", overdue: "Overdue" };

/** One paragraph of an alert. */
export interface Item {
  heading: string;
  lines: string[];
  page: string;
  /** The people whose email gets it. Slack gets every item. */
  userIds: string[];
}

interface Topic {
  kind: ExceptionKind;
  source: string | null;
  mode: string | null;
}

const titleOf = ({ kind, source, mode }: Topic): string =>
  EXCEPTION_KINDS[kind].title + (source ? ` (${source}${mode === "test" ? ", test" : ""})` : "");

function atRisk({ work }: Share): string[] {
  const amounts = sumByCurrency(work).map(({ amount, currency }) => `${amount} ${currency}`);
  return amounts.length > 0 ? [`At risk: ${amounts.join(", ")}.`] : [];
}

export interface Particulars {
  ownerName: string;
  /** One of the share's exceptions. */
  example?: { id: string; cause: string };
  urgent: { cause: string; url: string }[];
  assignment?: { by: string | null; note: string | null };
}

export function wordNews(share: Share, { ownerName, example, assignment, urgent }: Particulars): Omit<Item, "userIds"> {
  const [work] = share.work;
  const single = share.count === 1 ? example : undefined;
  const dueAt = new Date(Math.min(...share.work.map((each) => each.dueAt.getTime())));
  const many = share.count > 1 ? `, ${share.count.toLocaleString("en-US")} exceptions` : "";
  const handed = [assignment?.by && `Assigned by ${assignment.by}.`, assignment?.note].filter(Boolean).join(" ");
  return {
    heading: `${STAGE_WORDS[share.stage]}: ${titleOf(work)}${many}`,
    lines: [
      excerpt(single?.cause ?? work.fault),
      ...urgent.map(({ cause, url }) => `Urgent: ${excerpt(cause)} ${url}`),
      ...atRisk(share),
      `Owner: ${ownerName}. ${share.stage === "overdue" ? "It was due" : "Due"} ${spellTime(dueAt)}.`,
      ...(handed ? [excerpt(handed)] : []),
    ],
    page: single ? `/exceptions/${single.id}` : `/exceptions/groups/${share.groupId}`,
  };
}

export interface Ending extends Topic {
  id: string;
  because: string | null;
  /** Null if it closed itself. */
  by: string | null;
}

export const wordAllClear = (last: Ending): Omit<Item, "userIds"> => ({
  heading: `All clear: ${titleOf(last)}`,
  lines: [excerpt(last.by ? `Closed by ${last.by}: ${last.because}` : (last.because ?? ""))],
  page: `/exceptions/${last.id}`,
});

/** All that one reader is told in one round, gravest first. */
export function wordDigest(items: Item[], publicUrl: string): { subject: string; text: string } {
  const paragraphs = items
    .slice(0, MAX_ITEMS_SPELLED)
    .map(({ heading, lines, page }) => [heading, ...lines, publicUrl + page].join("\n"));
  if (items.length > MAX_ITEMS_SPELLED)
    paragraphs.push(`And ${items.length - MAX_ITEMS_SPELLED} more: ${publicUrl}/exceptions?tab=open`);
  return {
    subject: `[Quittance] ${items[0]?.heading}${items.length > 1 ? `, and ${items.length - 1} more` : ""}`,
    text: paragraphs.join("\n\n"),
  };
}
