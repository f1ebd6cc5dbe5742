import { adjustmentProposal } from "@/lib/exceptions/adjust";
import { correctionProposal } from "@/lib/exceptions/correct";
import { matchProposal } from "@/lib/invoices/match";
import { recordProposal } from "@/lib/payouts/record";
import { bookingProposal } from "@/lib/reconciliation/bookings";
import { gapProposal } from "@/lib/reconciliation/gaps/apply";
import { creditProposal } from "@/lib/wallets/credit";
import { importProposal } from "@/lib/wallets/import";
import type { ProposalKind } from "./kind";

export const PROPOSAL_KINDS: ProposalKind[] = [
  adjustmentProposal,
  correctionProposal,
  matchProposal,
  creditProposal,
  importProposal,
  gapProposal,
  bookingProposal,
  recordProposal,
];
