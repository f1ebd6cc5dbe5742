// Any decision can be undone by another. The books then follow from the evidence and the decisions that are left.
import { eq } from "drizzle-orm";
import { isAnyOf } from "@/db/bulk";
import { decisions, type Decision } from "@/db/schema/decisions";
import { payments } from "@/db/schema/payments";
import { reallocate } from "@/lib/books/booking/reallocate";
import { changeInvoices, lockInvoices } from "@/lib/books/invoices/settle";
import { addEntry } from "@/lib/books/wallets/locked/locked-wallet";
import { changeWallet } from "@/lib/books/wallets/save";
import { undecideLine } from "@/lib/finance/bank-matching/decide";
import { byId } from "@/lib/kernel/api/fields";
import { TryAgain, type Transaction } from "@/lib/kernel/context";
import { spellAmount } from "@/lib/kernel/money/amount";
import { found, Refusal } from "@/lib/kernel/refusal";
import { explainedBy, nameOf, restate } from "@/lib/registers/decisions/follow";
import { canReverse, readDecision } from "@/lib/registers/decisions/read";
import { lockDecisions, markReversed, misfitKeyOf, saveDecisions } from "@/lib/registers/decisions/record";
import { noEffects, writeEffects } from "@/lib/registers/effects/effects";
import { healExceptions } from "@/lib/registers/exceptions/raise";
import { repriceExceptions } from "@/lib/registers/exceptions/reprice";
import { reopenException, reopenMatched } from "@/lib/registers/exceptions/triage";
import type { TransferDraft } from "@/lib/registers/ledger/post";
import { showPosting } from "@/lib/registers/ledger/view";
import { proposalKind, type Word } from "@/lib/registers/proposals/kind";
import { lockDifferences, readDifferences } from "./differences";

/** `seen` was read before any lock. */
type Reversal = (tx: Transaction, seen: Decision, word: Word) => Promise<TransferDraft[]>;

async function lockReversible(tx: Transaction, { id, paymentId }: Decision): Promise<Decision> {
  const decision = found((await lockDecisions(tx, eq(decisions.id, id)))[0], "decision");
  if (decision.paymentId !== paymentId) throw new TryAgain();
  if (decision.reversedAt) throw new Refusal(409, `This decision is reversed already: ${decision.reversedBecause}`);
  if (!canReverse(decision)) throw new Refusal(409, "Later evidence has left this decision without effect.");
  return decision;
}

const reversePlacement: Reversal = async (tx, seen, word) => {
  const paymentIds = seen.paymentId ? [seen.paymentId] : [];
  await tx.db.select({ id: payments.id }).from(payments).where(isAnyOf(payments.id, paymentIds)).for("no key update");
  await saveDecisions(tx, [markReversed(await lockReversible(tx, seen), word, tx.now())]);
  const { transfers } = await reallocate(tx, paymentIds);
  if (seen.exceptionId) await reopenMatched(tx, word, seen.exceptionId, word.reason);
  return transfers;
};

/** It takes the wallet below zero if the credit was spent. */
const reverseGrant: Reversal = (tx, seen, word) =>
  changeWallet(tx, seen.walletId ?? "", async (locked) => {
    const decision = await lockReversible(tx, seen);
    const { reason, userId } = word;
    const transfer = { kind: "granted_credit", key: `proposal:${word.proposalId}`, memo: reason } as const;
    addEntry(locked, { kind: "take_back", amount: -decision.standing, reason, userId }, transfer);
    locked.effects.decisions.push(markReversed(decision, word, tx.now()));
    return locked.effects.transfers;
  });

const reverseAdjustment: Reversal = async (tx, seen, word) => {
  const exceptionIds = seen.exceptionId ? [seen.exceptionId] : [];
  await lockDifferences(tx, exceptionIds);
  const invoices = await lockInvoices(tx, seen.invoiceId ? [seen.invoiceId] : []);
  const decision = await lockReversible(tx, seen);
  const effects = noEffects();
  if (decision.follows && invoices.length === 0) {
    const differences = [...(await readDifferences(tx, exceptionIds))];
    const rests = differences.map(([id, { unexplained }]) => [id, unexplained + explainedBy(decision)] as const);
    await repriceExceptions(tx, new Map(rests), effects);
  }
  const note = `The ${nameOf(decision)} of ${spellAmount(decision.standing, decision.currency)} was reversed: ${word.reason}`;
  effects.transfers.push(restate(decision, 0n, word.reason, tx.now()));
  effects.decisions.push({ ...markReversed(decision, word, tx.now()), note, userId: word.userId });
  await writeEffects(tx, effects);
  await changeInvoices(tx, invoices);
  return effects.transfers;
};

const reverseAcceptance: Reversal = async (tx, seen, word) => {
  const decision = await lockReversible(tx, seen);
  await saveDecisions(tx, [markReversed(decision, word, tx.now())]);
  await reopenException(tx, word, decision.exceptionId ?? "", word.reason);
  return [];
};

const reverseLineDecision: Reversal = (tx, seen, word) =>
  undecideLine(tx, seen.id, async () => {
    await saveDecisions(tx, [markReversed(await lockReversible(tx, seen), word, tx.now())]);
  });

const REVERSALS: Record<Decision["kind"], Reversal> = {
  match: reversePlacement,
  credit: reversePlacement,
  grant: reverseGrant,
  adjustment: reverseAdjustment,
  write_off: reverseAdjustment,
  acceptance: reverseAcceptance,
  line_match: reverseLineDecision,
  set_aside: reverseLineDecision,
};

const PAGES = { paymentId: "payments", invoiceId: "invoices", walletId: "wallets", exceptionId: "exceptions" } as const;

export const reversalProposal = proposalKind({
  name: "reversal",
  schema: byId,
  async describe(tx, { id }) {
    const decision = await readDecision(tx, id);
    const pages = Object.entries(PAGES).flatMap(([field, page]) => {
      const recordId = decision[field as keyof typeof PAGES];
      return recordId ? `/${page}/${recordId}` : [];
    });
    return {
      summary: `Reverse this decision: ${decision.summary}`,
      details: [{ label: "Its reason", value: decision.reason }],
      links: [`/decisions/${id}`, ...pages, ...(decision.lineId ? [`/bank/lines/${decision.lineId}`] : [])],
      subjects: [`decision:${id}`],
    };
  },
  async carryOut(tx, { id }, word) {
    const [row] = await tx.db.select().from(decisions).where(eq(decisions.id, id));
    const seen = found(row, "decision");
    const transfers = await REVERSALS[seen.kind](tx, seen, word);
    await healExceptions(tx, [{ key: misfitKeyOf(id), because: "The decision was reversed." }]);
    return transfers.map(showPosting);
  },
});
