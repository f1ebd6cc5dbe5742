import { eq, sql } from "drizzle-orm";
import { z } from "zod";
import { MODES } from "@/db/columns";
import { exceptionGroups, exceptions, RESOLUTIONS, SEVERITIES } from "@/db/schema/exceptions";
import { users } from "@/db/schema/people";
import { sources } from "@/db/schema/sources";
import { person } from "@/lib/kernel/api/fields";
import type { Context } from "@/lib/kernel/context";
import { formatAmount } from "@/lib/kernel/money/amount";
import { found } from "@/lib/kernel/refusal";
import { EXCEPTION_KINDS, KIND_NAMES, type ExceptionKind } from "./kinds";
import { groupMode } from "./open-work";

export const exceptionView = z.object({
  id: z.string(),
  groupId: z.string(),
  kind: z.enum(KIND_NAMES),
  title: z.string(),
  cause: z.string(),
  status: z.enum(["open", "closed"]),
  severity: z.enum(SEVERITIES),
  owner: person,
  amount: z.string().nullable().describe("At risk."),
  currency: z.string().nullable(),
  source: z.string().nullable(),
  mode: z.enum(MODES).nullable(),
  notificationId: z.string().nullable(),
  paymentId: z.string().nullable(),
  invoiceId: z.string().nullable(),
  walletId: z.string().nullable(),
  link: z.string().nullable().describe("The dashboard path of any other record that it is about."),
  raisedAt: z.date().describe("When it was last opened."),
  dueAt: z.date(),
  overdue: z.boolean(),
  snoozedUntil: z.date().nullable(),
  reopenings: z.int(),
  closedAt: z.date().nullable(),
  resolution: z.enum(RESOLUTIONS).nullable().describe("`healed` if it closed itself."),
  closedBecause: z.string().nullable(),
});
export type ExceptionView = z.infer<typeof exceptionView>;

export const selectExceptions = (ctx: Context) =>
  ctx.db
    .select({
      row: exceptions,
      kind: sql<ExceptionKind>`${exceptions.kind}`,
      owner: { id: users.id, email: users.email, name: users.name },
      source: sources.slug,
      mode: groupMode,
    })
    .from(exceptions)
    .leftJoin(exceptionGroups, eq(exceptionGroups.id, exceptions.groupId))
    .innerJoin(users, eq(users.id, exceptions.ownerId))
    .leftJoin(sources, eq(sources.id, exceptions.sourceId));

export type SelectedException = Awaited<ReturnType<typeof selectExceptions>>[number];

export function showException({ row, ...joined }: SelectedException, now: Date): ExceptionView {
  const open = row.status === "open";
  return {
    ...row,
    ...joined,
    title: EXCEPTION_KINDS[joined.kind].title,
    amount: row.amount !== null && row.currency ? formatAmount(row.amount, row.currency) : null,
    overdue: open && row.dueAt <= now,
    snoozedUntil: open && row.snoozedUntil && row.snoozedUntil > now ? row.snoozedUntil : null,
  };
}

export async function readException(ctx: Context, id: string): Promise<ExceptionView> {
  const [selected] = await selectExceptions(ctx).where(eq(exceptions.id, id));
  return showException(found(selected, "exception"), ctx.now());
}
