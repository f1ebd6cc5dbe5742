import { and, desc, eq, type SQL } from "drizzle-orm";
import { alias } from "drizzle-orm/pg-core";
import { z } from "zod";
import { MODES } from "@/db/columns";
import { proposals } from "@/db/schema/approvals";
import { DECISION_KINDS, decisions, SIDES, type Decision } from "@/db/schema/decisions";
import { invoices } from "@/db/schema/invoices";
import { ACCOUNTS } from "@/db/schema/ledger";
import { payments } from "@/db/schema/payments";
import { users } from "@/db/schema/people";
import { sources } from "@/db/schema/sources";
import { wallets } from "@/db/schema/wallets";
import { id, person, sourceSlug } from "@/lib/kernel/api/fields";
import { olderThan, paging, toPage } from "@/lib/kernel/api/paging";
import type { Context } from "@/lib/kernel/context";
import { formatAmount, spellAmount } from "@/lib/kernel/money/amount";
import { found } from "@/lib/kernel/refusal";
import { findSource } from "@/lib/registers/sources/find";
import { summaryOf } from "./summary";

export const decisionView = z.object({
  id: z.string(),
  kind: z.enum(DECISION_KINDS),
  summary: z.string(),
  status: z
    .enum(["standing", "lapsed", "reversed"])
    .describe("`lapsed`: later evidence left it without effect. `reversed`: a person undid or replaced it."),
  canReverse: z.boolean(),
  mode: z.enum(MODES).nullable(),
  currency: z.string(),
  amount: z.string().nullable().describe("As decided. Null for all that a payment has left."),
  standing: z.string().describe("How much of it has effect now."),
  account: z.enum(ACCOUNTS).nullable(),
  side: z.enum(SIDES).nullable(),
  source: z.string().nullable(),
  paymentId: z.string().nullable(),
  invoiceId: z.string().nullable(),
  walletId: z.string().nullable(),
  exceptionId: z.string().nullable(),
  lineId: z.string().nullable().describe("The bank line that it is about."),
  reason: z.string(),
  evidence: z.string().nullable(),
  fileId: z.string().nullable(),
  proposalId: z.string().nullable(),
  decidedBy: person.nullable().describe("Null for one that an upgrade made."),
  approvedBy: person.nullable(),
  decidedAt: z.date(),
  reversedBy: person.nullable(),
  reversedAt: z.date().nullable(),
  reversedBecause: z.string().nullable(),
  reversalId: z.string().nullable().describe("The proposal that reversed or replaced it."),
});
export type DecisionView = z.infer<typeof decisionView>;

export const decisionQuery = z.object({
  kind: z.enum(DECISION_KINDS).optional(),
  source: sourceSlug.optional(),
  payment: id.optional(),
  invoice: id.optional(),
  wallet: id.optional(),
  exception: id.optional(),
  ...paging,
});

/** A match or a credit takes effect again if its payment's money comes back. The others lapse for good. */
export const canReverse = ({ kind, standing, reversedAt }: Decision): boolean =>
  reversedAt === null && (standing > 0n || kind === "match" || kind === "credit");

function statusOf({ reversedAt, standing }: Decision): DecisionView["status"] {
  if (reversedAt) return "reversed";
  return standing > 0n ? "standing" : "lapsed";
}

async function selectDecisions(ctx: Context, where: SQL | undefined, limit: number): Promise<DecisionView[]> {
  const [approvers, reversers] = [alias(users, "approvers"), alias(users, "reversers")];
  const rows = await ctx.db
    .select({
      decision: decisions,
      source: sources.slug,
      decidedBy: users,
      approvedBy: approvers,
      reversedBy: reversers,
      payment: payments.externalId,
      invoice: invoices.reference,
      wallet: wallets.reference,
    })
    .from(decisions)
    .leftJoin(sources, eq(sources.id, decisions.sourceId))
    .leftJoin(users, eq(users.id, decisions.decidedBy))
    .leftJoin(reversers, eq(reversers.id, decisions.reversedBy))
    .leftJoin(proposals, eq(proposals.id, decisions.proposalId))
    .leftJoin(approvers, eq(approvers.id, proposals.decidedBy))
    .leftJoin(payments, eq(payments.id, decisions.paymentId))
    .leftJoin(invoices, eq(invoices.id, decisions.invoiceId))
    .leftJoin(wallets, eq(wallets.id, decisions.walletId))
    .where(where)
    .orderBy(desc(decisions.id))
    .limit(limit);
  return rows.map(({ decision, payment, invoice, wallet, ...joined }) => {
    const { amount, standing, currency } = decision;
    const spelled = amount === null ? null : spellAmount(amount, currency);
    return {
      ...decision,
      ...joined,
      summary: summaryOf(decision, { amount: spelled, payment: payment ?? decision.externalId, invoice, wallet }),
      lineId: decision.kind === "line_match" || decision.kind === "set_aside" ? decision.externalId : null,
      status: statusOf(decision),
      canReverse: canReverse(decision),
      amount: amount === null ? null : formatAmount(amount, currency),
      standing: formatAmount(standing, currency),
    };
  });
}

export async function listDecisions(ctx: Context, query: z.infer<typeof decisionQuery>) {
  const { kind, source, payment, invoice, wallet, exception, cursor, limit } = query;
  const where = and(
    kind && eq(decisions.kind, kind),
    source ? eq(decisions.sourceId, (await findSource(ctx, source)).id) : undefined,
    payment ? eq(decisions.paymentId, payment) : undefined,
    invoice ? eq(decisions.invoiceId, invoice) : undefined,
    wallet ? eq(decisions.walletId, wallet) : undefined,
    exception ? eq(decisions.exceptionId, exception) : undefined,
    olderThan(decisions.id, cursor),
  );
  return toPage(await selectDecisions(ctx, where, limit + 1), limit, (row) => row.id);
}

export const readDecision = async (ctx: Context, decisionId: string): Promise<DecisionView> =>
  found((await selectDecisions(ctx, eq(decisions.id, decisionId), 1))[0], "decision");
