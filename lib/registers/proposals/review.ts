import { eq } from "drizzle-orm";
import { proposals, type Proposal } from "@/db/schema/approvals";
import type { Actor } from "@/lib/kernel/access";
import { rehearse, type Context, type Transaction } from "@/lib/kernel/context";
import { found, Refusal } from "@/lib/kernel/refusal";
import { digestOf } from "./digest";
import type { ProposalKind } from "./kind";
import { forgotten } from "./propose";
import { withdrawWaiting } from "./subjects";

async function lockPending(tx: Transaction, kinds: ProposalKind[], id: string) {
  const [row] = await tx.db.select().from(proposals).where(eq(proposals.id, id)).for("no key update");
  const proposal = found(row, "proposal");
  if (proposal.status !== "pending")
    throw new Refusal(409, `This proposal is ${proposal.status} already. ${proposal.decidedBecause ?? ""}`.trim());
  const kind = kinds.find(({ name }) => name === proposal.kind);
  if (!kind) throw new Error(`This release has no kind of proposal "${proposal.kind}".`);
  const { reason, evidence, fileId, proposedBy: userId } = proposal;
  const input = () => kind.schema.parse(JSON.parse(proposal.input ?? "null"));
  return {
    proposal,
    describe: () => kind.describe(tx, input()),
    carryOut: () => kind.carryOut(tx, input(), { proposalId: id, userId, reason, evidence, fileId }),
    record: (review: Partial<Proposal>) =>
      tx.db
        .update(proposals)
        .set({ ...review, ...forgotten(kind), decidedAt: tx.now() })
        .where(eq(proposals.id, id)),
  };
}

/** What approving it now would do. */
export const previewApproval = (ctx: Context, kinds: ProposalKind[], id: string) =>
  rehearse(ctx, async (tx) => {
    const { proposal, carryOut } = await lockPending(tx, kinds, id);
    const effect = await carryOut();
    const digest = digestOf(effect);
    return { effect, digest, changed: digest !== digestOf(proposal.effect) };
  });

/** Carries it out, unless it would now do something else than the approver saw: the preview's digest, or the proposal. */
export async function approve(
  tx: Transaction,
  kinds: ProposalKind[],
  { userId }: Actor,
  id: string,
  { reason, digest }: { reason?: string; digest?: string },
): Promise<void> {
  const { proposal, describe, carryOut, record } = await lockPending(tx, kinds, id);
  if (proposal.proposedBy === userId)
    throw new Refusal(403, "A second person must approve it: this proposal is your own.");
  // A selection may have come to cover more than when it was proposed.
  const { subjects } = await describe();
  const effect = await carryOut();
  if (digestOf(effect) !== (digest ?? digestOf(proposal.effect)))
    throw new Refusal(
      409,
      "The books have changed, and it would now have another effect. Preview it again, and approve that.",
    );
  await record({ status: "approved", effect, decidedBy: userId, decidedBecause: reason });
  await withdrawWaiting(tx, subjects, { userId, because: `Another was approved instead: ${proposal.summary}` });
}

/** Its own proposer withdraws it; anyone else declines it. */
export async function decline(
  tx: Transaction,
  kinds: ProposalKind[],
  { userId }: Actor,
  id: string,
  reason: string,
): Promise<void> {
  const { proposal, record } = await lockPending(tx, kinds, id);
  await record({
    status: proposal.proposedBy === userId ? "withdrawn" : "declined",
    decidedBy: userId,
    decidedBecause: reason,
  });
}
