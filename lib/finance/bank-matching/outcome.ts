import { z } from "zod";
import type { Actor } from "@/lib/kernel/access";
import type { Transaction } from "@/lib/kernel/context";
import { newId } from "@/lib/kernel/ids";
import { requireFile } from "@/lib/registers/files/read";
import type { ProposalKind, Word } from "@/lib/registers/proposals/kind";
import { asPreviewed, proposalOutcome, propose, type Grounds } from "@/lib/registers/proposals/propose";
import { waitingAbout, withdrawWaiting } from "@/lib/registers/proposals/subjects";

export const outcomeView = proposalOutcome.extend({
  status: z
    .enum([...proposalOutcome.shape.status.options, "done"])
    .describe(
      "`done` changed nothing in the ledger, and so needed no second person. The others are as for any proposal.",
    ),
});
export type Outcome = z.infer<typeof outcomeView>;

/** Proposes what changes the ledger. Anything else is done `atOnce`, and overtakes what waits about the same thing. */
export async function proposeIf<Input>(
  changesLedger: boolean,
  tx: Transaction,
  actor: Actor,
  kind: ProposalKind<Input>,
  input: Input,
  grounds: Grounds,
  atOnce: (word: Word) => Promise<unknown>,
): Promise<Outcome> {
  if (changesLedger) return propose(tx, actor, kind, input, grounds);
  const { summary, subjects } = await kind.describe(tx, input);
  const outcome = { proposalId: null, needsApproval: false, summary, ...asPreviewed([], grounds.digest) };
  if (grounds.preview) return { ...outcome, status: "preview", withdraws: await waitingAbout(tx, subjects) };
  const { reason, evidence = null, fileId = null } = grounds;
  const { userId } = actor;
  if (fileId) await requireFile(tx, fileId);
  const withdraws = await withdrawWaiting(tx, subjects, { userId, because: `This was done instead: ${summary}` });
  await atOnce({ proposalId: newId(tx.now()), userId, reason, evidence, fileId });
  return { ...outcome, status: "done", withdraws };
}
