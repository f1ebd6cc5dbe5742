import { adjustmentProposal } from "@/lib/exceptions/adjust";
import { groupAdjustmentProposal } from "@/lib/exceptions/adjust-many";
import { correctionProposal } from "@/lib/exceptions/correct";
import { groupCorrectionProposal } from "@/lib/exceptions/correct-many";
import { matchProposal } from "@/lib/invoices/match";
import { recordProposal } from "@/lib/payouts/record";
import { bookingProposal } from "@/lib/reconciliation/bookings";
import { gapProposal } from "@/lib/reconciliation/gaps/apply";
import { creditProposal } from "@/lib/wallets/credit";
import { importProposal } from "@/lib/wallets/import";
import type { ProposalKind } from "./kind";

export const PROPOSAL_KINDS: ProposalKind[] = [
  adjustmentProposal,
  groupAdjustmentProposal,
  correctionProposal,
  groupCorrectionProposal,
  matchProposal,
  creditProposal,
  importProposal,
  gapProposal,
  bookingProposal,
  recordProposal,
];
