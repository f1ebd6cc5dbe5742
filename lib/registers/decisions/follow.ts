// An adjustment or a write-off explains one difference. A difference is what would have to be debited to its account
// to make that account right, so a negative one needs a credit.
import type { Micros } from "@/db/micros";
import type { Decision } from "@/db/schema/decisions";
import { least, magnitudeOf, spellAmount } from "@/lib/kernel/money/amount";
import type { TransferDraft } from "@/lib/registers/ledger/post";
import type { DecisionChange } from "./record";

export interface AdjustmentEffects {
  transfers: TransferDraft[];
  decisions: DecisionChange[];
}

export const sideFor = (difference: Micros) => (difference > 0n ? "debit" : "credit");

/** How much of a difference it explains. */
export const explainedBy = ({ side, standing }: Decision): Micros => (side === "debit" ? standing : -standing);

export const nameOf = ({ kind }: Pick<Decision, "kind">): string => (kind === "write_off" ? "write-off" : "adjustment");

/** Makes an adjustment stand at `standing`, and gives the transfer that posts the change. */
export function restate(decision: Decision, standing: Micros, memo: string, now: Date): TransferDraft {
  const { mode, account, transferKey, currency, sourceId, paymentId, invoiceId } = decision;
  if (!mode || !account || !transferKey) throw new Error(`Decision ${decision.id} is no adjustment.`);
  const added = standing - decision.standing;
  decision.standing = standing;
  decision.revision++;
  const isWriteOff = decision.kind === "write_off";
  return {
    key: decision.revision === 1 ? transferKey : `${transferKey}:${decision.revision}`,
    kind: isWriteOff ? "write_off" : "adjustment",
    mode,
    currency,
    sourceId,
    paymentId,
    invoiceId,
    amount: decision.side === "credit" ? added : -added,
    accounts: [isWriteOff ? "write_offs" : "adjustments", account],
    // A gap is mended on its own day, as its evidence is, so that its month can agree with the provider.
    effectiveAt: account === "provider_balance" ? decision.effectiveAt : now,
    memo,
  };
}

/**
 * Shrinks the adjustments of one difference, the newest first, until they explain no more than there is, and gives what
 * they leave unexplained. None grows again: a difference that comes back is not the one that its signer saw.
 */
export function followDifference(
  oldestFirst: Decision[],
  difference: Micros,
  effects: AdjustmentEffects,
  now: Date,
): Micros {
  let unexplained = difference;
  for (const decision of oldestFirst) {
    const room = decision.side === sideFor(unexplained) ? magnitudeOf(unexplained) : 0n;
    const standing = least(decision.standing, room);
    if (standing !== decision.standing) {
      const [was, is] = [decision.standing, standing].map((amount) => spellAmount(amount, decision.currency));
      const note =
        standing === 0n
          ? `Later evidence ended the difference that the ${nameOf(decision)} of ${was} explained, so it was taken back.`
          : `Later evidence shrank the difference, so the ${nameOf(decision)} of ${was} was reduced to ${is}.`;
      effects.transfers.push(restate(decision, standing, note, now));
      effects.decisions.push({ decision, note });
    }
    unexplained -= explainedBy(decision);
  }
  return unexplained;
}
