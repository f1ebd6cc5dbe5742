import { eq } from "drizzle-orm";
import { proposals } from "@/db/schema/approvals";
import { bulkReplays } from "@/db/schema/replays";
import { priced } from "./hit";
import type { Finder } from "./match";

export const findProposals: Finder = async (ctx, query) => {
  const rows = query.id ? await ctx.db.select().from(proposals).where(eq(proposals.id, query.id)) : [];
  return rows.map(({ id, summary, reason, status, proposedAt }) => ({
    kind: "proposal",
    id,
    title: summary,
    detail: reason,
    status,
    ...priced(),
    mode: null,
    at: proposedAt,
    page: `/approvals/${id}`,
    exact: true,
  }));
};

export const findBulkReplays: Finder = async (ctx, query) => {
  const rows = query.id ? await ctx.db.select().from(bulkReplays).where(eq(bulkReplays.id, query.id)) : [];
  return rows.map(({ id, reason, scope, status, startedAt }) => ({
    kind: "replay",
    id,
    title: reason,
    detail: scope,
    status,
    ...priced(),
    mode: null,
    at: startedAt,
    page: `/replays/${id}`,
    exact: true,
  }));
};
