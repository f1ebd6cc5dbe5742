// A person says what a line is. That needs a second person if it changes the ledger, and can always be reversed.
import { eq, sql } from "drizzle-orm";
import { z } from "zod";
import { LINE_STATES } from "@/db/formats/words";
import { decisions } from "@/db/schema/decisions";
import type { Actor } from "@/lib/kernel/access";
import { id } from "@/lib/kernel/api/fields";
import type { Transaction } from "@/lib/kernel/context";
import { magnitudeOf, spellAmount } from "@/lib/kernel/money/amount";
import { found, Refusal } from "@/lib/kernel/refusal";
import { excerpt } from "@/lib/kernel/text";
import {
  insertDecisions,
  isUnreversed,
  lockDecisions,
  markReversed,
  newDecision,
  saveDecisions,
} from "@/lib/registers/decisions/record";
import { showPosting } from "@/lib/registers/ledger/view";
import { proposalKind, type Word } from "@/lib/registers/proposals/kind";
import type { Grounds } from "@/lib/registers/proposals/propose";
import { changeOf, effectOfLines } from "./effect";
import { proposeIf, type Outcome } from "./outcome";
import { clearLines, lockMatching, reopenLines, reopenReturnsOf, selectLines } from "./queue";
import { saveVerdicts } from "./save";
import { bankSource } from "./source";
import { planShares, sharesInput } from "./targets";
import { isBookable, type Line } from "./verdict";

/** Without shares, the line is set aside. */
const lineWord = z.object({ id, shares: sharesInput.optional() });
type LineWord = z.infer<typeof lineWord>;

export const seenState = z
  .enum(LINE_STATES)
  .optional()
  .describe("The state that you saw. If it has changed, the answer is 409.");

async function plan(tx: Transaction, input: LineWord) {
  await lockMatching(tx);
  const line = found((await selectLines(tx, sql`where id = ${input.id}`))[0], "line");
  if (line.state === "discarded") throw new Refusal(409, "The line's statement was discarded.");
  const what = `the bank line of ${spellAmount(line.amount, line.currency)} on ${line.bookedOn}`;
  if (!input.shares) return { line, state: "aside" as const, shares: [], summary: `Set aside ${what}`, spelled: "" };
  const planned = await planShares(tx, line, input.shares);
  return { line, ...planned, summary: excerpt(`Match ${what} to ${planned.spelled}`) };
}

const bookedEffect = async (tx: Transaction, line: Line, sign: 1n | -1n) =>
  line.isApproved ? effectOfLines(tx, sql`id = ${line.id}`, sign) : [];

async function carryOut(tx: Transaction, input: LineWord, word: Word, isProposed: boolean) {
  const { line, state, shares, spelled } = await plan(tx, input);
  const undone = await bookedEffect(tx, line, -1n);
  const earlier = line.decisionId ? await lockDecisions(tx, eq(decisions.id, line.decisionId), isUnreversed) : [];
  const replacement = { ...word, reason: `A newer decision replaced it: ${word.reason}` };
  const reversals = earlier.map((decision) => markReversed(decision, replacement, tx.now()));
  if (!isProposed) for (const { decision } of reversals) decision.reversalId = null;
  await saveDecisions(tx, reversals);
  await clearLines(tx, [line.id]);
  if (state !== "payment") await reopenReturnsOf(tx, [line.id]);

  const amount = magnitudeOf(line.amount);
  const only = shares.length === 1 ? shares[0] : undefined;
  const terms = {
    kind: input.shares ? ("line_match" as const) : ("set_aside" as const),
    mode: "live" as const,
    currency: line.currency,
    amount,
    standing: amount,
    // By these it finds the line's payment, once the inbox has made that.
    externalId: line.id,
    sourceId: state === "payment" ? (await bankSource(tx)).id : null,
    invoiceId: only?.kind === "invoice" ? only.targetId : null,
    walletId: only?.kind === "wallet" ? only.targetId : null,
    proposalId: isProposed ? word.proposalId : null,
  };
  const decision = newDecision(word, terms, tx.now());
  await insertDecisions(tx, [decision]);
  const note = excerpt(input.shares ? `Matched by hand to ${spelled}.` : `Set aside by hand: ${word.reason}`);
  await saveVerdicts(tx, [
    { line: { ...line, state: "new" }, verdict: { state, shares, note, decisionId: decision.id }, contends: true },
  ]);
  return changeOf(undone, await bookedEffect(tx, line, 1n)).map(showPosting);
}

export const lineProposal = proposalKind({
  name: "bank_line",
  schema: lineWord,
  quotesBody: true,
  async describe(tx, input) {
    const { line, shares, summary } = await plan(tx, input);
    const pages = shares.flatMap(({ kind, targetId }) =>
      kind === "invoice" || kind === "wallet" ? `/${kind}s/${targetId}` : [],
    );
    return {
      summary,
      details: [
        { label: line.amount > 0n ? "From" : "To", value: line.name ?? "Not given" },
        { label: "Its text", value: line.text.replaceAll("\n", "") || "None" },
        ...(line.note ? [{ label: "As it stands", value: line.note }] : []),
      ],
      links: [`/bank/lines/${line.id}`, ...pages],
      subjects: [`bank-line:${line.id}`],
    };
  },
  carryOut: (tx, input, word) => carryOut(tx, input, word, true),
});

export async function decideLine(
  tx: Transaction,
  actor: Actor,
  input: LineWord,
  { seen, ...grounds }: Grounds & { seen?: Line["state"] },
): Promise<Outcome> {
  const { line, state } = await plan(tx, input);
  if (seen && seen !== line.state)
    throw new Refusal(409, `The line has changed since you saw it. ${line.note ?? ""}`.trim());
  if (state === "aside" && line.state === "aside" && line.decisionId)
    throw new Refusal(409, "The line is set aside already.");
  const changesLedger = isBookable(state) || (isBookable(line.state) && line.isApproved);
  return proposeIf(changesLedger, tx, actor, lineProposal, input, grounds, (word) => carryOut(tx, input, word, false));
}

/** Runs `reverse` on a line's decision, and has the line matched afresh. Gives what that takes out of the ledger. */
export async function undecideLine(tx: Transaction, decisionId: string, reverse: () => Promise<void>) {
  await lockMatching(tx);
  await reverse();
  const which = sql`decision_id = ${decisionId}`;
  const undone = await effectOfLines(tx, sql`${which} and booked is not null`, -1n);
  await reopenLines(tx, which);
  return undone;
}
