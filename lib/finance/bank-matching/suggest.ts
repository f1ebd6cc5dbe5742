// What an uncertain line may be for, each with its reason. A person chooses.
import { z } from "zod";
import { SHARE_KINDS } from "@/db/formats/bank";
import type { Micros } from "@/db/micros";
import { readCompany } from "@/lib/kernel/company/read";
import type { Context } from "@/lib/kernel/context";
import { formatAmount, least, magnitudeOf, spellAmount, sumOf } from "@/lib/kernel/money/amount";
import { AwaitedPayouts, missingOf } from "./judge-payout";
import { loadReturnable, tiesOf } from "./judge-return";
import { tellingMentions } from "./judge-transfer";
import { Payables, type Mention, type Payable } from "./payables";
import { kinshipWith } from "./payer";
import { resemblanceTo } from "./references";
import type { Line, Share } from "./verdict";

const MAX_SUGGESTIONS = 6;
/** A bank's charges take no more than this part of a payout. */
const SHORT_BY_PERCENT = 5n;

export const shareView = z.object({
  kind: z.enum(SHARE_KINDS),
  id: z.string(),
  label: z.string().describe("Its reference, the provider's id for a payout, or a transfer's day."),
  amount: z.string().describe("Without a sign."),
});

export const suggestionView = z.object({ reason: z.string(), shares: z.array(shareView) });

interface Idea {
  /** Higher is likelier. */
  score: number;
  reason: string;
  shares: { kind: Share["kind"]; id: string; label: string; amount: Micros }[];
}

const sentence = (reasons: (string | false)[]): string => {
  const text = reasons.filter(Boolean).join("; ");
  return `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;
};

/** Each invoice gets what is owed on it, in order, as long as the money lasts. A wallet gets all that is left. */
function spread(payables: Payable[], amount: Micros): Idea["shares"] {
  let left = amount;
  return payables.flatMap(({ kind, id, reference, owed }) => {
    const share = kind === "wallet" ? left : least(owed, left);
    if (share <= 0n) return [];
    left -= share;
    return { kind, id, label: reference, amount: share };
  });
}

function payableIdeas(line: Line, mentions: Mention[], open: Payable[]): Idea[] {
  const [kinship, resembles] = [kinshipWith(line), resemblanceTo(line.text)];
  const named = [...new Set(mentions.map(({ payable }) => payable))].filter(
    ({ currency }) => currency === line.currency,
  );
  const theirs = open.filter(({ customer, owed }) => owed > 0n && kinship(customer) === "same");
  const singles = [...new Set([...named, ...open])].flatMap((payable): Idea[] => {
    const { kind, owed, customer } = payable;
    if (kind === "wallet")
      return [{ score: 4, reason: "Its text names the wallet.", shares: spread([payable], line.amount) }];
    const [isNamed, isTheirs, isExact] = [named.includes(payable), theirs.includes(payable), owed === line.amount];
    if (!isNamed && !isTheirs && !isExact) return [];
    const isNear = !isNamed && resembles(payable.reference);
    const reason = sentence([
      isNamed && "its text has the number",
      isNear && "its text has nearly the number",
      isTheirs && "its sender is the customer",
      isNamed && kinship(customer) === "other" && "the customer is someone else",
      isExact
        ? "the amount is what is owed"
        : owed > 0n
          ? `${spellAmount(owed, line.currency)} is owed`
          : "it is paid, and would be overpaid",
    ]);
    const score =
      3 * Number(isNamed) + 2 * Number(isNear) + 2 * Number(isTheirs) + 2.5 * Number(isExact) - Number(owed <= 0n);
    const shares =
      owed > 0n
        ? spread([payable], line.amount)
        : [{ kind, id: payable.id, label: payable.reference, amount: line.amount }];
    return [{ score, reason, shares }];
  });
  const invoicesFirst = named.toSorted((a, b) => a.kind.localeCompare(b.kind));
  const namedOrNear = theirs.filter((invoice) => named.includes(invoice) || resembles(invoice.reference));
  const isWhole = (invoices: Payable[]) => sumOf(invoices.map(({ owed }) => owed)) === line.amount;
  const several = [
    { score: isWhole(named) ? 6 : 5, reason: "Its text names these.", shares: spread(invoicesFirst, line.amount) },
    {
      score: 7,
      reason: "Its sender owes just this much on these, whose numbers it has or nearly has.",
      shares: isWhole(namedOrNear) ? spread(namedOrNear, line.amount) : [],
    },
    {
      score: 6,
      reason: "Its sender owes just this much in all.",
      shares: isWhole(theirs) ? spread(theirs, line.amount) : [],
    },
  ];
  return [...several.filter(({ shares }) => shares.length > 1), ...singles];
}

function payoutIdeas(line: Line, awaited: AwaitedPayouts): Idea[] {
  const [named, senders] = [awaited.namedBy(line), awaited.sendersOf(line)];
  return awaited.all.flatMap((payout) => {
    const missing = payout.endedAt ? 0n : missingOf(payout);
    const [isNamed, isTheirs, isExact] = [
      named.includes(payout),
      senders.includes(payout.sourceId),
      missing === line.amount,
    ];
    const isShort =
      isTheirs &&
      line.amount > 0n &&
      line.amount < missing &&
      (missing - line.amount) * 100n <= missing * SHORT_BY_PERCENT;
    const isBack = line.amount < 0n && payout.arrivedAmount === -line.amount;
    if (payout.currency !== line.currency || !(isNamed || isExact || isShort || isBack)) return [];
    const reason = sentence([
      isNamed && "it has the payout's reference",
      isTheirs && `it comes from the provider of ${payout.source.name}`,
      isExact && "the amount is the same",
      isShort && `it is ${spellAmount(missing - line.amount, line.currency)} short`,
      isBack && "it takes back what had arrived",
      `the payout left on ${payout.sentAt.toISOString().slice(0, 10)}`,
    ]);
    const isInTime = line.bookedOn >= payout.firstDay && line.bookedOn <= payout.lastDay;
    const score = 5 * Number(isNamed) + 3 * Number(isTheirs) + 3 * Number(isExact || isBack) + Number(isInTime);
    return {
      score,
      reason,
      shares: [{ kind: "payout" as const, id: payout.id, label: payout.externalId, amount: magnitudeOf(line.amount) }],
    };
  });
}

async function returnIdeas(ctx: Context, line: Line, mentions: Mention[]): Promise<Idea[]> {
  const amount = -line.amount;
  const transfers = await loadReturnable(
    ctx,
    [amount],
    mentions.map(({ payable }) => payable.id),
  );
  return transfers.flatMap((transfer) => {
    if (transfer.left < amount || transfer.accountId !== line.accountId || transfer.bookedOn > line.bookedOn) return [];
    const ties = tiesOf(line, mentions, transfer);
    const size =
      transfer.amount === amount
        ? "the amount is the same"
        : `the transfer was of ${spellAmount(transfer.amount, line.currency)}`;
    const reason = sentence([
      ...ties.map((tie) => `it ${tie}`),
      size,
      transfer.name !== null && `it came from ${transfer.name}`,
    ]);
    return {
      score: 2 + 2 * ties.length,
      reason,
      shares: [{ kind: "transfer" as const, id: transfer.id, label: `of ${transfer.bookedOn}`, amount }],
    };
  });
}

export async function suggestFor(ctx: Context, line: Line): Promise<z.infer<typeof suggestionView>[]> {
  const payables = new Payables(ctx);
  const mentions = tellingMentions(line, (await payables.mentionedBy([line])).get(line.id) ?? []);
  const awaited = await AwaitedPayouts.around(ctx, [line], (await readCompany(ctx)).timeZone);
  const others =
    line.amount > 0n
      ? payableIdeas(line, mentions, await payables.likelyFor(line))
      : await returnIdeas(ctx, line, mentions);
  const ranked = [...payoutIdeas(line, awaited), ...others]
    .sort((a, b) => b.score - a.score)
    .slice(0, 2 * MAX_SUGGESTIONS);
  const keyOf = ({ shares }: Idea) =>
    shares
      .map(({ id }) => id)
      .sort()
      .join();
  return ranked
    .filter((idea, index) => ranked.findIndex((other) => keyOf(other) === keyOf(idea)) === index)
    .slice(0, MAX_SUGGESTIONS)
    .map(({ reason, shares }) => ({
      reason,
      shares: shares.map((share) => ({ ...share, amount: formatAmount(share.amount, line.currency) })),
    }));
}
