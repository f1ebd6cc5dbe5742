import { inArray } from "drizzle-orm";
import { proposals } from "@/db/schema/approvals";
import type { Context } from "@/lib/kernel/context";
import type { JournalRow } from "./journal";

const UUID = /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/g;

/** The proposal behind a transfer that was made on a person's word: its id is the transfer's, or part of the key. */
export async function proposalBehind(ctx: Context, { id, key }: JournalRow): Promise<string | undefined> {
  const [proposal] = await ctx.db
    .select({ id: proposals.id })
    .from(proposals)
    .where(inArray(proposals.id, [id, ...(key.match(UUID) ?? [])]));
  return proposal?.id;
}
