import { matchProposal, paymentCreditProposal } from "@/lib/books/booking/place-payment";
import { creditProposal } from "@/lib/books/wallets/credit";
import { importProposal } from "@/lib/books/wallets/import";
import { lineProposal } from "@/lib/finance/bank-matching/decide";
import { statementProposal } from "@/lib/finance/bank-statements/approval";
import { discardProposal } from "@/lib/finance/bank-statements/discard";
import { recordProposal } from "@/lib/finance/manual-entries/record";
import { adjustmentProposal } from "@/lib/finance/mending/adjust";
import { groupAdjustmentProposal } from "@/lib/finance/mending/adjust-many";
import { correctionProposal } from "@/lib/finance/mending/correct";
import { groupCorrectionProposal } from "@/lib/finance/mending/correct-many";
import { reversalProposal } from "@/lib/finance/mending/reverse";
import { invoiceWriteOffProposal } from "@/lib/finance/mending/write-off-invoice";
import { gapProposal } from "@/lib/finance/reconciliation/gaps/apply";
import { bookingProposal } from "@/lib/finance/reconciliation/runs/bookings";
import { mappingProposal } from "@/lib/intake/mappings/save";
import type { ProposalKind } from "@/lib/registers/proposals/kind";

export const PROPOSAL_KINDS: ProposalKind[] = [
  adjustmentProposal,
  groupAdjustmentProposal,
  correctionProposal,
  groupCorrectionProposal,
  matchProposal,
  paymentCreditProposal,
  invoiceWriteOffProposal,
  reversalProposal,
  creditProposal,
  importProposal,
  gapProposal,
  bookingProposal,
  recordProposal,
  mappingProposal,
  statementProposal,
  discardProposal,
  lineProposal,
];
