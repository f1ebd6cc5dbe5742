import { and, eq, inArray, isNull, ne } from "drizzle-orm";
import { z } from "zod";
import { insertMany, isAnyOf } from "@/db/bulk";
import { storedPostings } from "@/db/formats/postings";
import { lockNames } from "@/db/locks";
import { proposals, waitingLinks } from "@/db/schema/approvals";
import { exceptions } from "@/db/schema/exceptions";
import { users } from "@/db/schema/people";
import { ACCESS, may, type Actor } from "@/lib/kernel/access";
import { id, reason } from "@/lib/kernel/api/fields";
import { rehearse, type Transaction } from "@/lib/kernel/context";
import { newId } from "@/lib/kernel/ids";
import { Refusal } from "@/lib/kernel/refusal";
import { shortHash } from "@/lib/kernel/text";
import { changeExceptions } from "@/lib/registers/exceptions/change";
import { requireFile } from "@/lib/registers/files/read";
import { postingView } from "@/lib/registers/ledger/view";
import { isAway } from "@/lib/registers/users/absences";
import { digestField, digestOf } from "./digest";
import type { Posting, ProposalKind } from "./kind";
import { exceptionsAmong, exceptionSubject, takeSubjects, waitingAbout, waitingView } from "./subjects";

export const evidenceFields = {
  evidence: z.string().trim().max(10_000).optional().describe("Text or a link."),
  fileId: id.optional().describe("A file from `POST /files`."),
};

/** Spread into the input of an operation that proposes. */
export const proposalFields = {
  reason,
  ...evidenceFields,
  preview: z.boolean().optional().describe("Only say what it would do."),
  digest: digestField.describe("From the preview. With it, the call is refused if its effect is no longer that one."),
};

export const proposalOutcome = z.object({
  proposalId: z.string().nullable().describe("Null in a preview."),
  status: z
    .enum(["preview", "pending", "unreviewed"])
    .describe("`pending` waits for a second person. `unreviewed` was carried out, since there is none."),
  needsApproval: z.boolean(),
  summary: z.string(),
  effect: z.array(postingView),
  digest: z.string().describe("Names the effect."),
  withdraws: z.array(waitingView).describe("The waiting proposals about the same thing, which this one replaces."),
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
    .orderBy(isAway(tx), eq(users.role, "admin"), users.createdAt)
    .limit(1);
  return other?.id;
}

/** Refuses an effect that is not the previewed one, if the caller says which that was. */
export function asPreviewed(effect: Posting[], seen: string | undefined): Pick<ProposalOutcome, "effect" | "digest"> {
  const digest = digestOf(effect);
  if (seen !== undefined && seen !== digest)
    throw new Refusal(
      409,
      "The books have changed since the preview, and it would now have another effect. Preview it again.",
    );
  return { effect, digest };
}

/**
 * Asks for a second person's approval, or carries it out at once if the installation has no such person. Either way it
 * withdraws what waits about the same subjects. Sent again while it waits, it gives the one that waits.
 */
export async function propose<Input>(
  tx: Transaction,
  actor: Actor,
  kind: ProposalKind<Input>,
  input: Input,
  { reason, evidence, fileId, exceptionId, preview, digest }: Grounds,
): Promise<ProposalOutcome> {
  if (!may(actor.role, "finance"))
    throw new Refusal(403, `Moving money by hand needs the finance role; yours is ${actor.role}.`);
  if (fileId) await requireFile(tx, fileId);
  const now = tx.now();
  const { userId } = actor;
  const proposalId = newId(now);
  // A preview comes before the evidence, which a closure cannot do without.
  const grounds = { reason, evidence: evidence || (preview ? "preview" : null), fileId: fileId ?? null };
  const { summary, details = [], links, ...described } = await kind.describe(tx, input);
  const subjects = described.subjects.concat(exceptionId ? exceptionSubject(exceptionId) : []);
  const needsApproval = (await secondPerson(tx, userId)) !== undefined;
  const carryOut = (inner: Transaction) => kind.carryOut(inner, input, { proposalId, userId, ...grounds });
  const rehearsed = async () => asPreviewed(await rehearse(tx, carryOut), digest);
  if (preview) {
    const withdraws = await waitingAbout(tx, subjects);
    return { proposalId: null, status: "preview", needsApproval, summary, withdraws, ...(await rehearsed()) };
  }

  const request = `request:${shortHash(JSON.stringify([kind.name, userId, summary, input, grounds]))}`;
  await lockNames(tx.db, [request]);
  const [same] = needsApproval ? await waitingAbout(tx, [request]) : [];
  if (same) {
    const foreseen = await rehearsed();
    const [stored] = await tx.db.select({ effect: proposals.effect }).from(proposals).where(eq(proposals.id, same.id));
    if (stored && digestOf(storedPostings.parse(stored.effect)) === foreseen.digest)
      return { proposalId: same.id, status: "pending", needsApproval, summary, withdraws: [], ...foreseen };
  }

  const because = `A newer proposal replaced it: ${summary}`;
  const withdraws = await takeSubjects(tx, [request, ...subjects], { userId, because, replacedBy: proposalId });
  const done = needsApproval ? await rehearsed() : asPreviewed(await carryOut(tx), digest);
  // Exceptions are locked last, and their histories still have the proposal before what it did.
  const mended = exceptionsAmong(subjects);
  if (mended.length > 0)
    await changeExceptions(
      tx,
      isAnyOf(exceptions.id, mended),
      {},
      { id: proposalId, at: now, type: "proposed", userId, note: summary, proposalId },
    );
  const status = needsApproval ? "pending" : "unreviewed";
  await tx.db.insert(proposals).values({
    id: proposalId,
    kind: kind.name,
    summary,
    details,
    link: links[0],
    exceptionId,
    effect: done.effect,
    status,
    ...grounds,
    ...(needsApproval ? { input: JSON.stringify(input) } : { decidedAt: now, ...forgotten(kind) }),
    proposedBy: userId,
    proposedAt: now,
  });
  if (needsApproval) {
    const pages = new Set(links.concat(mended.map((id) => `/exceptions/${id}`)));
    await insertMany(
      tx.db,
      waitingLinks,
      [...pages].map((link) => ({ link, proposalId })),
    );
  }
  return { proposalId, status, needsApproval, summary, withdraws, ...done };
}
