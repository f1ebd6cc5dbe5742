import { and, desc, eq, sql, type SQL } from "drizzle-orm";
import { z } from "zod";
import { sideView } from "@/db/formats/gaps";
import { exceptions, RESOLUTIONS, SEVERITIES } from "@/db/schema/exceptions";
import { users } from "@/db/schema/people";
import { GAP_KINDS, gaps } from "@/db/schema/reconciliation";
import { sources } from "@/db/schema/sources";
import { person } from "@/lib/kernel/api/fields";
import { olderThan, toPage } from "@/lib/kernel/api/paging";
import type { Context } from "@/lib/kernel/context";
import { formatAmount } from "@/lib/kernel/money/amount";
import { found } from "@/lib/kernel/refusal";

export const gapView = z.object({
  id: z.string(),
  source: z.string(),
  kind: z.enum(GAP_KINDS),
  externalId: z.string(),
  status: z.enum(["open", "closed"]),
  cause: z.string(),
  amount: z.string().describe("At risk."),
  currency: z.string(),
  at: z.date(),
  origin: z.enum(["pull", "file"]),
  lines: z.array(z.int()).describe("Where a file lists it."),
  ours: sideView.nullable(),
  official: sideView.nullable(),
  canApply: z.boolean().describe("Whether it is open, and its official record would fix it."),
  proposed: z.boolean().describe("A proposal to apply or adjust it waits for a second person."),
  appliedAt: z.date().nullable(),
  reconciliationId: z.string().describe("The last one that saw it."),
  paymentId: z.string().nullable(),
  notificationId: z.string().nullable().describe("The official record in the inbox, once applied."),
  exception: z.object({
    id: z.string(),
    severity: z.enum(SEVERITIES),
    owner: person,
    dueAt: z.date(),
    resolution: z.enum(RESOLUTIONS).nullable(),
    closedBecause: z.string().nullable(),
  }),
});
export type GapView = z.infer<typeof gapView>;

async function readGaps(ctx: Context, where: SQL | undefined, limit: number): Promise<GapView[]> {
  const { id, severity, dueAt, resolution, closedBecause } = exceptions;
  const rows = await ctx.db
    .select({
      gap: gaps,
      source: sources.slug,
      proposed: sql<boolean>`exists (select from waiting_subjects where subject = 'exception:' || ${exceptions.id})`,
      exception: { id, severity, dueAt, resolution, closedBecause },
      owner: { id: users.id, email: users.email, name: users.name },
    })
    .from(gaps)
    .innerJoin(sources, eq(sources.id, gaps.sourceId))
    .innerJoin(exceptions, eq(exceptions.id, gaps.exceptionId))
    .innerJoin(users, eq(users.id, exceptions.ownerId))
    .where(sql`${gaps.id} = any(array(select id from ${gaps} where ${where ?? true} order by id desc limit ${limit}))`)
    .orderBy(desc(gaps.id));
  return rows.map(({ gap, source, proposed, exception, owner }) => ({
    ...gap,
    ...gap.sides,
    source,
    proposed,
    status: gap.open ? "open" : "closed",
    amount: formatAmount(gap.amount, gap.currency),
    lines: gap.official.entries.map(({ line }) => line),
    canApply: gap.open && gap.fix !== null && !gap.appliedAt,
    exception: { ...exception, owner },
  }));
}

export const readGap = async (ctx: Context, id: string): Promise<GapView> =>
  found((await readGaps(ctx, eq(gaps.id, id), 1))[0], "gap");

export const listGaps = async (
  ctx: Context,
  where: SQL | undefined,
  { cursor, limit }: { cursor?: string; limit: number },
) => toPage(await readGaps(ctx, and(where, olderThan(gaps.id, cursor)), limit + 1), limit, ({ id }) => id);
