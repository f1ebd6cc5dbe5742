import { randomBytes } from "node:crypto";
import { eq, sql } from "drizzle-orm";
import { sources, type Source } from "@/db/schema/sources";
import type { Transaction } from "@/lib/kernel/context";
import { found, Refusal } from "@/lib/kernel/refusal";
import { seal } from "@/lib/kernel/sealing";
import { BANK } from "@/lib/providers/bank/bank";

const SLUGS = ["bank-transfers", "bank-statement-transfers"];

/** Is made when the first transfer is booked, under the lock for matching. Whoever uploads statements owns it. */
export async function bankSource(tx: Transaction): Promise<Source> {
  const [known] = await tx.db.select().from(sources).where(eq(sources.provider, BANK));
  if (known) return known;
  const [owner] = await tx.db.execute<{ id: string }>(sql`
    select id from users where removed_at is null and role in ('finance', 'admin')
    order by exists (select from bank_statements where uploaded_by = users.id) desc, created_at limit 1`);
  const ownerId = found(owner, "person with finance rights").id;
  for (const slug of SLUGS) {
    const [made] = await tx.db
      .insert(sources)
      .values({
        slug,
        name: "Bank transfers",
        provider: BANK,
        mode: "live",
        settings: {},
        // Every source has one. Nothing is ever verified with this one.
        sealedSecret: seal(tx, `whsec_${randomBytes(24).toString("base64")}`),
        supportOwnerId: ownerId,
        financeOwnerId: ownerId,
        createdAt: tx.now(),
      })
      .onConflictDoNothing()
      .returning();
    if (made) return made;
  }
  throw new Refusal(409, `Bank transfers need one of the slugs ${SLUGS.join(" and ")}, which other sources have.`);
}
