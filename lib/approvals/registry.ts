import type { ProposalKind } from "./kind";

export const PROPOSAL_KINDS: ProposalKind[] = [];
