import type { z } from "zod";
import type { Proposal } from "@/db/schema/approvals";
import type { Transaction } from "@/lib/kernel/context";
import type { postingView } from "@/lib/registers/ledger/view";

export type Posting = z.infer<typeof postingView>;

/** Whose word it is and what it rests on. `proposalId` is unique, so it can be part of a transfer's key. */
export interface Word extends Pick<Proposal, "reason" | "evidence" | "fileId"> {
  proposalId: string;
  userId: string;
}

export interface Description {
  /** One line, in the imperative: "Credit 20.00 USD to wallet acme". */
  summary: string;
  /** What else the approver needs. Viewers do not see it. */
  details?: Proposal["details"];
  /** What it would change, such as `payment:<id>` or an `exceptionSubject`. It withdraws the waiting ones that share any. */
  subjects: string[];
  /** The dashboard paths on which it shows while it waits, besides its exceptions'. The first is what it is about. */
  links: string[];
}

/** One way of moving money on a person's word. Every kind is listed in `PROPOSAL_KINDS`. */
export interface ProposalKind<Input = unknown> {
  name: string;
  /** The input is stored as JSON until the decision, and read back through this. */
  schema: z.ZodType<Input>;
  /** Its details quote a notification's body, so they are not kept past the decision. */
  quotesBody?: boolean;
  describe(tx: Transaction, input: Input): Description | Promise<Description>;
  /** Also runs as a rehearsal, so it makes no network call. Throws a `Refusal` if it can no longer be done. */
  carryOut(tx: Transaction, input: Input, word: Word): Promise<Posting[]>;
}

export const proposalKind = <Input>(kind: ProposalKind<Input>): ProposalKind<Input> => kind;
