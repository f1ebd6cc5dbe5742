import { and, eq, inArray, isNull, ne, sql } from "drizzle-orm";
import { z } from "zod";
import { isAnyOf } from "@/db/bulk";
import { proposals } from "@/db/schema/approvals";
import { exceptions } from "@/db/schema/exceptions";
import { users } from "@/db/schema/people";
import { ACCESS, may, type Actor } from "@/lib/kernel/access";
import { id, reason } from "@/lib/kernel/api/fields";
import { rehearse, type Transaction } from "@/lib/kernel/context";
import { newId } from "@/lib/kernel/ids";
import { Refusal } from "@/lib/kernel/refusal";
import { changeExceptions } from "@/lib/registers/exceptions/change";
import { requireFile } from "@/lib/registers/files/read";
import { postingView } from "@/lib/registers/ledger/view";
import type { ProposalKind } from "./kind";

export const evidenceFields = {
  evidence: z.string().trim().max(10_000).optional().describe("Text or a link."),
  fileId: id.optional().describe("A file from `POST /files`."),
};

/** Spread into the input of an operation that proposes. */
export const proposalFields = {
  reason,
  ...evidenceFields,
  preview: z.boolean().optional().describe("Only say what it would do."),
};

export const proposalOutcome = z.object({
  proposalId: z.string().nullable().describe("Null in a preview."),
  status: z
    .enum(["preview", "pending", "unreviewed"])
    .describe("`pending` waits for a second person. `unreviewed` was carried out, since there is none."),
  needsApproval: z.boolean(),
  summary: z.string(),
  effect: z.array(postingView),
});
export type ProposalOutcome = z.infer<typeof proposalOutcome>;

export interface Grounds extends z.infer<z.ZodObject<typeof proposalFields>> {
  /** The exception that it mends, whose page then shows it. */
  exceptionId?: string;
}

/** What a proposal loses when it is decided. */
export const forgotten = (kind: Pick<ProposalKind, "quotesBody">) => ({
  input: null,
  ...(kind.quotesBody && { details: [] }),
});

/** Someone who could approve this person's proposal; of finance rather than an admin, if there is a choice. */
export async function secondPerson(tx: Transaction, userId: string): Promise<string | undefined> {
  const others = and(inArray(users.role, ACCESS.finance), isNull(users.removedAt), ne(users.id, userId));
  const [other] = await tx.db
    .select({ id: users.id })
    .from(users)
    .where(others)
    .orderBy(eq(users.role, "admin"), users.createdAt)
    .limit(1);
  return other?.id;
}

/** Asks for a second person's approval, or carries it out at once if the installation has no such person. */
export async function propose<Input>(
  tx: Transaction,
  actor: Actor,
  kind: ProposalKind<Input>,
  input: Input,
  { reason, evidence, fileId, exceptionId, preview }: Grounds,
): Promise<ProposalOutcome> {
  if (!may(actor.role, "finance"))
    throw new Refusal(403, `Moving money on a person's word needs the finance role; yours is ${actor.role}.`);
  if (fileId) await requireFile(tx, fileId);
  const now = tx.now();
  const { userId } = actor;
  const proposalId = newId(now);
  // A preview comes before the evidence, which a closure cannot do without.
  const grounds = { reason, evidence: evidence || (preview ? "preview" : null), fileId: fileId ?? null };
  const { summary, details = [], link, subject, exceptionIds } = await kind.describe(tx, input);
  const needsApproval = (await secondPerson(tx, userId)) !== undefined;
  const carryOut = (inner: Transaction) => kind.carryOut(inner, input, { proposalId, userId, ...grounds });
  if (preview)
    return { proposalId: null, status: "preview", needsApproval, summary, effect: await rehearse(tx, carryOut) };

  const mended = exceptionId ? [exceptionId] : exceptionIds;
  if (mended)
    await changeExceptions(
      tx,
      isAnyOf(exceptions.id, mended),
      {},
      { type: "proposed", userId, note: summary, proposalId },
    );
  const effect = await (needsApproval ? rehearse(tx, carryOut) : carryOut(tx));
  const status = needsApproval ? "pending" : "unreviewed";
  const stored = await tx.db
    .insert(proposals)
    .values({
      id: proposalId,
      kind: kind.name,
      subject,
      summary,
      details,
      link,
      exceptionId,
      effect,
      status,
      ...grounds,
      ...(needsApproval ? { input: JSON.stringify(input) } : { decidedAt: now, ...forgotten(kind) }),
      proposedBy: userId,
      proposedAt: now,
    })
    .onConflictDoNothing({ target: proposals.subject, where: sql`status = 'pending'` })
    .returning({ id: proposals.id });
  if (stored.length === 0)
    throw new Refusal(409, "Another proposal about this is waiting. Decide or withdraw it first.");
  return { proposalId, status, needsApproval, summary, effect };
}
