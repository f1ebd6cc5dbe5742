import { LedgerEffect, type LedgerLine } from "@/components/ui/ledger-effect";

/** The transfers that a proposal would book, without their times, which are set only when it is carried out. */
export function ProposedEffect({ effect }: { effect: LedgerLine[] }) {
  return <LedgerEffect transfers={effect.map((line) => ({ ...line, effectiveAt: null }))} />;
}
