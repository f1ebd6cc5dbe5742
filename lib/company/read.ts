import { company } from "@/db/schema/company";
import type { Context } from "@/lib/context";
import { found } from "@/lib/refusal";

export async function readCompany(ctx: Context): Promise<typeof company.$inferSelect> {
  const [row] = await ctx.db.select().from(company);
  return found(row, "company");
}
