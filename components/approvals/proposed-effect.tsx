import { LedgerEffect, type LedgerLine } from "@/components/ui/ledger-effect";

/** Leaves out the times, which are not settled until it is carried out. */
export function ProposedEffect({ effect }: { effect: LedgerLine[] }) {
  return <LedgerEffect transfers={effect.map((line) => ({ ...line, effectiveAt: null }))} />;
}
