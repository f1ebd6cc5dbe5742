import { and, desc, eq, inArray, or, type SQL } from "drizzle-orm";
import { alias } from "drizzle-orm/pg-core";
import { z } from "zod";
import { PROPOSAL_STATUSES, proposals, waitingLinks } from "@/db/schema/approvals";
import { exceptionEvents } from "@/db/schema/exceptions";
import { files } from "@/db/schema/files";
import { users } from "@/db/schema/people";
import { may, type Actor } from "@/lib/kernel/access";
import { id, person } from "@/lib/kernel/api/fields";
import { olderThan, paging, toPage } from "@/lib/kernel/api/paging";
import type { Context } from "@/lib/kernel/context";
import { found } from "@/lib/kernel/refusal";
import { fileView } from "@/lib/registers/files/read";
import { postingView } from "@/lib/registers/ledger/view";

export const proposalView = z.object({
  id: z.string(),
  kind: z.string(),
  summary: z.string(),
  details: z.array(z.object({ label: z.string(), value: z.string() })).describe("Empty for a viewer."),
  link: z.string().nullable().describe("The dashboard path of the record that it is about."),
  exceptionId: z.string().nullable(),
  effect: z.array(postingView).describe("As foreseen when it was proposed, or as carried out."),
  reason: z.string(),
  evidence: z.string().nullable(),
  file: fileView.nullable(),
  status: z.enum(PROPOSAL_STATUSES).describe("`unreviewed` went through at once, since nobody else could approve it."),
  proposedBy: person,
  proposedAt: z.date(),
  decidedBy: person.nullable(),
  decidedAt: z.date().nullable(),
  decidedBecause: z.string().nullable(),
  replacedBy: z.string().nullable().describe("The newer proposal that withdrew it."),
});

export const proposalQuery = z.object({
  status: z.enum(PROPOSAL_STATUSES).optional(),
  exception: id.optional().describe("Those that fix it, alone or with its group."),
  link: z
    .string()
    .max(500)
    .optional()
    .describe("Those about the record at this dashboard path, or that wait on its page."),
  ...paging,
});

async function selectProposals(
  ctx: Context,
  actor: Actor,
  where: SQL | undefined,
  limit: number,
): Promise<z.infer<typeof proposalView>[]> {
  const deciders = alias(users, "deciders");
  const rows = await ctx.db
    .select({ proposal: proposals, proposedBy: users, decidedBy: deciders, file: files })
    .from(proposals)
    .innerJoin(users, eq(users.id, proposals.proposedBy))
    .leftJoin(deciders, eq(deciders.id, proposals.decidedBy))
    .leftJoin(files, eq(files.id, proposals.fileId))
    .where(where)
    .orderBy(desc(proposals.id))
    .limit(limit);
  return rows.map(({ proposal, ...joined }) => ({
    ...proposal,
    ...joined,
    effect: proposal.effect,
    details: may(actor.role, "read_bodies") ? proposal.details : [],
  }));
}

export async function listProposals(
  ctx: Context,
  actor: Actor,
  { status, exception, link, cursor, limit }: z.infer<typeof proposalQuery>,
) {
  const inHistoryOf = (exceptionId: string) =>
    ctx.db
      .select({ id: exceptionEvents.proposalId })
      .from(exceptionEvents)
      .where(eq(exceptionEvents.exceptionId, exceptionId));
  const waitingOn = (path: string) =>
    ctx.db.select({ id: waitingLinks.proposalId }).from(waitingLinks).where(eq(waitingLinks.link, path));
  const where = and(
    status && eq(proposals.status, status),
    exception ? inArray(proposals.id, inHistoryOf(exception)) : undefined,
    link ? or(eq(proposals.link, link), inArray(proposals.id, waitingOn(link))) : undefined,
    olderThan(proposals.id, cursor),
  );
  return toPage(await selectProposals(ctx, actor, where, limit + 1), limit, (row) => row.id);
}

export const readProposal = async (ctx: Context, actor: Actor, id: string) =>
  found((await selectProposals(ctx, actor, eq(proposals.id, id), 1))[0], "proposal");
