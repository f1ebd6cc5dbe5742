import { and, eq } from "drizzle-orm";
import type { z } from "zod";
import { corrections, receipts } from "@/db/schema/inbox";
import { may, type Actor } from "@/lib/kernel/access";
import type { Context } from "@/lib/kernel/context";
import type { proposalView } from "@/lib/registers/proposals/read";
import { bodyChanges } from "./body-changes";

type Shown = z.infer<typeof proposalView>;

const CORRECTING = new Set(["correction", "group_correction"]);
const GONE = [{ label: "What changed", value: "The body has expired or was erased, so this can no longer be shown." }];

/** A decided proposal keeps no quote of a body. Its changes are read from the bodies, for as long as those are kept. */
export async function withChanges(ctx: Context, { role }: Actor, proposal: Shown): Promise<Shown> {
  const { id, kind, status } = proposal;
  const wasCarriedOut = status === "approved" || status === "unreviewed";
  if (!CORRECTING.has(kind) || !wasCarriedOut || !may(role, "read_bodies")) return proposal;
  const [first] = await ctx.db
    .select({ before: receipts.body, after: corrections.body })
    .from(corrections)
    .leftJoin(
      receipts,
      and(eq(receipts.notificationId, corrections.notificationId), eq(receipts.id, corrections.notificationId)),
    )
    .where(eq(corrections.proposalId, id))
    .orderBy(corrections.id)
    .limit(1);
  if (!first?.before || !first.after) return { ...proposal, details: GONE };
  const prefix = kind === "correction" ? "" : "In the first: ";
  const changes = bodyChanges(first.before.toString(), first.after.toString());
  return { ...proposal, details: changes.map(({ label, value }) => ({ label: prefix + label, value })) };
}
