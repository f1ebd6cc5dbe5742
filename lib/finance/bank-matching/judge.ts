// Works out what each line of a batch is, from its own words and what the books await.
import type { Micros } from "@/db/micros";
import { readCompany } from "@/lib/kernel/company/read";
import type { Context } from "@/lib/kernel/context";
import { groupBy } from "@/lib/kernel/grouping";
import { AwaitedPayouts } from "./judge-payout";
import { judgeReturn, loadReturnable } from "./judge-return";
import { judgeTransfer, spellReferences, tellingMentions } from "./judge-transfer";
import { Payables, type Mention, type Payable } from "./payables";
import { kinshipWith } from "./payer";
import { loadRules } from "./rules";
import { doubt, type Line, type Verdict } from "./verdict";

const UNKNOWN_CREDIT = "It names no invoice, wallet or payout.";
const OWN_SPENDING: Verdict = { state: "aside", note: "A debit that returns no transfer and no payout.", shares: [] };

export interface Judged {
  line: Line;
  verdict: Verdict;
  /** A payout of its amount is awaited, so another line of that amount may depend on this one. */
  contends: boolean;
}

type Judge = (line: Line) => Verdict | undefined;

async function creditJudge(
  lines: Line[],
  payables: Payables,
  mentionsOf: (line: Line) => Mention[],
  awaited: AwaitedPayouts,
): Promise<Judge> {
  const amounts = lines.flatMap((line) =>
    mentionsOf(line).length > 0 || awaited.awaits(line.amount) ? line.amount : [],
  );
  const named = new Set(lines.flatMap(mentionsOf).flatMap(({ fit, payable }) => (fit === "doubtful" ? [] : payable)));
  const open = await payables.owing([...amounts, ...[...named].map(({ owed }) => owed)]);
  const owing = groupBy(open, ({ owed }) => owed);
  const owingJust = (amount: Micros, inCurrency: string) =>
    owing.get(amount)?.filter(({ currency, owed }) => currency === inCurrency && owed === amount) ?? [];
  const twinsOf = ({ owed, currency }: Payable) =>
    owed > 0n ? owingJust(owed, currency).filter((twin) => !named.has(twin)) : [];
  return (line) => {
    const mentions = mentionsOf(line);
    const rivals = owingJust(line.amount, line.currency);
    const asTransfer = judgeTransfer(line, mentions, { rivals, twinsOf });
    const isCertain = asTransfer?.state === "payment";
    // A payout is never also a customer's payment, whatever numbers its provider puts into its text.
    const isCustomers = mentions.some(({ payable }) => kinshipWith(line)(payable.customer) === "same");
    // A provider may pay out under its company's name, and give its brand only in the text.
    const words = { name: isCustomers ? line.name : null, text: `${line.name ?? ""} ${line.text}` };
    if (isCertain && !line.returned && awaited.sendersOf(words).length === 0) return asTransfer;
    const owed = rivals.length > 0 ? `the same is owed on ${spellReferences(rivals)}` : undefined;
    const asPayout = awaited.byAmountAlone(line, asTransfer ? "its text names an invoice or a wallet" : owed);
    if (asPayout || !isCertain) return asPayout ?? asTransfer;
    return doubt(
      `${asTransfer.note} But ${line.returned ? "it looks like a return" : "it may come from a payment provider"}.`,
    );
  };
}

async function debitJudge(
  ctx: Context,
  lines: Line[],
  mentionsOf: (line: Line) => Mention[],
  awaited: AwaitedPayouts,
): Promise<Judge> {
  const amounts = lines.map(({ amount }) => -amount);
  const transfers = groupBy(await loadReturnable(ctx, amounts, []), ({ amount }) => amount);
  return (line) => {
    const asReturn = judgeReturn(line, mentionsOf(line), transfers.get(-line.amount) ?? []);
    const rival = asReturn && "it may also return a transfer";
    return asReturn?.state === "return" ? asReturn : (awaited.byAmountAlone(line, rival) ?? asReturn);
  };
}

/** The lines are all credits or all debits. */
export async function judgeLines(ctx: Context, lines: Line[]): Promise<Judged[]> {
  const [first] = lines;
  if (!first) return [];
  const isCredit = first.amount > 0n;
  const payables = new Payables(ctx);
  const mentioned = await payables.mentionedBy(lines);
  const telling = new Map(lines.map((line) => [line, tellingMentions(line, mentioned.get(line.id) ?? [])]));
  const mentionsOf = (line: Line) => telling.get(line) ?? [];
  const awaited = await AwaitedPayouts.around(ctx, lines, (await readCompany(ctx)).timeZone);
  const judge = await (isCredit
    ? creditJudge(lines, payables, mentionsOf, awaited)
    : debitJudge(ctx, lines, mentionsOf, awaited));
  const ruleFor = await loadRules(ctx);

  function verdictOn(line: Line): Verdict {
    const found = awaited.byReference(line) ?? judge(line);
    const rule = found?.state === "payout" || found?.state === "return" ? undefined : ruleFor(line);
    if (!rule) return found ?? (isCredit ? doubt(UNKNOWN_CREDIT) : OWN_SPENDING);
    if (found?.state === "payment") return doubt(`${found.note} But a rule would set it aside.`);
    return { state: "aside", note: `By a rule: ${rule.reason}`, shares: [], ruleId: rule.id };
  }

  return lines.map((line) => {
    const contends = awaited.awaits(line.amount);
    const verdict = verdictOn(line);
    for (const { targetId, amount } of verdict.shares) payables.pay(targetId, amount);
    return { line, verdict, contends };
  });
}
