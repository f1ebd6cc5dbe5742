import { company } from "@/db/schema/company";
import type { Context } from "@/lib/kernel/context";
import { found } from "@/lib/kernel/refusal";

export async function readCompany(ctx: Context): Promise<typeof company.$inferSelect> {
  const [row] = await ctx.db.select().from(company);
  return found(row, "company");
}
