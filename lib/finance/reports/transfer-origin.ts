import { and, desc, eq, inArray, type SQL } from "drizzle-orm";
import { z } from "zod";
import { proposals } from "@/db/schema/approvals";
import { exceptionEvents } from "@/db/schema/exceptions";
import { files } from "@/db/schema/files";
import { gaps, reconciliations, statementBookings } from "@/db/schema/reconciliation";
import type { Context } from "@/lib/kernel/context";
import { fileView } from "@/lib/registers/files/read";
import type { JournalRow } from "./journal";

const UUID = /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/g;

export const originView = z.object({
  proposalId: z.string().nullable().describe("If it was made on a person's word, as a row of a file is."),
  statement: z
    .object({ reconciliationId: z.string(), file: fileView })
    .nullable()
    .describe("If it came from a row of a file."),
});

async function latestCarriedOut(ctx: Context, where: SQL | undefined): Promise<string | null> {
  const [proposal] = await ctx.db
    .select({ id: proposals.id })
    .from(proposals)
    .where(and(inArray(proposals.status, ["approved", "unreviewed"]), where))
    .orderBy(desc(proposals.id))
    .limit(1);
  return proposal?.id ?? null;
}

/** A row reaches the inbox as an applied gap, or among the fees and payouts that its file lists. */
async function rowBehind(ctx: Context, notificationId: string) {
  const [gap] = await ctx.db
    .select({ reconciliationId: gaps.reconciliationId, exceptionId: gaps.exceptionId })
    .from(gaps)
    .where(and(eq(gaps.notificationId, notificationId), eq(gaps.origin, "file")));
  if (gap) {
    const proposed = ctx.db
      .select({ id: exceptionEvents.proposalId })
      .from(exceptionEvents)
      .where(eq(exceptionEvents.exceptionId, gap.exceptionId));
    return { ...gap, approval: and(eq(proposals.kind, "apply_statement_rows"), inArray(proposals.id, proposed)) };
  }
  const [booking] = await ctx.db
    .select()
    .from(statementBookings)
    .where(eq(statementBookings.notificationId, notificationId));
  if (!booking) return undefined;
  const link = `/reconciliations/${booking.reconciliationId}`;
  return { ...booking, approval: and(eq(proposals.kind, "book_statement_fees"), eq(proposals.link, link)) };
}

/** Whose word a transfer rests on. A proposal that posts by itself has the transfer's id, or is part of its key. */
export async function readOrigin(
  ctx: Context,
  { id, key, notificationId }: JournalRow,
): Promise<z.infer<typeof originView>> {
  const own = await latestCarriedOut(ctx, inArray(proposals.id, [id, ...(key.match(UUID) ?? [])]));
  const row = notificationId ? await rowBehind(ctx, notificationId) : undefined;
  if (!row) return { proposalId: own, statement: null };
  const [statement = null] = await ctx.db
    .select({ reconciliationId: reconciliations.id, file: files })
    .from(reconciliations)
    .innerJoin(files, eq(files.id, reconciliations.fileId))
    .where(eq(reconciliations.id, row.reconciliationId));
  return { proposalId: own ?? (await latestCarriedOut(ctx, row.approval)), statement };
}
