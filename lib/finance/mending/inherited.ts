// Release 0.1.0 tied an adjustment to no difference. Its matches and adjustments are compared with the evidence once,
// at the first start after the upgrade. That moves no money: what does not fit becomes an exception.
import { and, inArray, sql } from "drizzle-orm";
import { isAnyOf } from "@/db/bulk";
import type { Micros } from "@/db/micros";
import { decisions, type Decision } from "@/db/schema/decisions";
import { exceptions } from "@/db/schema/exceptions";
import { changeInvoices, lockInvoices } from "@/lib/books/invoices/settle";
import type { Transaction } from "@/lib/kernel/context";
import { magnitudeOf, spellAmount } from "@/lib/kernel/money/amount";
import { explainedBy, nameOf, sideFor } from "@/lib/registers/decisions/follow";
import { lockDecisions, misfitKeyOf } from "@/lib/registers/decisions/record";
import { noEffects, writeEffects } from "@/lib/registers/effects/effects";
import type { ExceptionDraft } from "@/lib/registers/exceptions/raise";
import { repriceExceptions } from "@/lib/registers/exceptions/reprice";
import { readDifferences, type Difference } from "./differences";

function whyMisfit(decision: Decision, amount: string): string {
  if (decision.kind === "match")
    return `A payment of ${amount} was matched to an invoice, and the match was lost when two records of the payment were merged. Match it again.`;
  if (decision.kind === "credit")
    return `A payment of ${amount} is in a wallet that was also credited by hand for it, or that the payment does not name. Check the wallet, and reverse the credit that is wrong.`;
  return `The ${nameOf(decision)} of ${amount} fits no difference in the books, so they may be wrong by that much. Reverse it; any difference that is left has an exception of its own.`;
}

function misfit(decision: Decision): ExceptionDraft {
  const { id, kind, currency, sourceId, paymentId, mode } = decision;
  const amount = decision.standing || (decision.amount ?? 0n);
  return {
    key: misfitKeyOf(id),
    kind: "decision_misfit",
    fault: `An earlier ${kind.replace("_", "-")} does not fit the evidence`,
    cause: whyMisfit(decision, spellAmount(amount, currency)),
    amount,
    currency,
    sourceId,
    paymentId,
    mode: mode ?? undefined,
    invoiceId: decision.invoiceId ?? undefined,
    walletId: decision.walletId ?? undefined,
    link: `/decisions/${id}`,
  };
}

const fits = ({ account, currency, side, standing }: Decision, { terms }: Difference, rest: Micros): boolean =>
  account === terms.account && currency === terms.currency && side === sideFor(rest) && standing <= magnitudeOf(rest);

export async function checkInheritedDecisions(tx: Transaction): Promise<void> {
  const unchecked = await lockDecisions(tx, sql`${decisions.unchecked}`);
  if (unchecked.length === 0) return;
  const exceptionIds = unchecked.flatMap(({ account, exceptionId }) => (account && exceptionId) || []);
  const differences = await readDifferences(tx, exceptionIds);
  const effects = noEffects();
  /** By invoice, else by exception. */
  const rests = new Map<string, Micros>();
  for (const decision of unchecked) {
    decision.unchecked = false;
    effects.decisions.push({ decision });
    const difference = decision.account ? differences.get(decision.exceptionId ?? "") : undefined;
    if (!difference) {
      const isEvidenced = decision.account === "provider_balance" || decision.account === "invoices_settled";
      if (isEvidenced || !decision.account) effects.raised.push(misfit(decision));
      continue;
    }
    const subject = difference.invoice?.id ?? decision.exceptionId ?? "";
    const rest = rests.get(subject) ?? difference.unexplained;
    if (fits(decision, difference, rest)) {
      const { paymentId = null, externalId = null, parts = null, official = null, claims = null } = difference.terms;
      Object.assign(decision, { follows: true, paymentId, externalId, parts, official, claims });
    } else effects.raised.push(misfit(decision));
    rests.set(subject, decision.follows ? rest - explainedBy(decision) : rest);
  }

  // An exception that an adjustment closed may now reopen, for what that left unexplained.
  await tx.db
    .update(exceptions)
    .set({ causeGone: true })
    .where(and(isAnyOf(exceptions.id, exceptionIds), inArray(exceptions.resolution, ["adjusted", "written_off"])));
  const stillOpen = [...rests].filter(([subject, rest]) => differences.has(subject) && rest !== 0n);
  await repriceExceptions(tx, new Map(stillOpen), effects);
  await writeEffects(tx, effects);
  const invoiceIds = unchecked.flatMap(({ account, invoiceId }) => (account && invoiceId) || []);
  await changeInvoices(tx, await lockInvoices(tx, invoiceIds));
}
