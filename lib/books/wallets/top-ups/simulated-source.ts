import { randomBytes } from "node:crypto";
import { eq } from "drizzle-orm";
import { lockNames } from "@/db/locks";
import { sources, type Source } from "@/db/schema/sources";
import type { Transaction } from "@/lib/kernel/context";
import { Refusal } from "@/lib/kernel/refusal";
import { createSource } from "@/lib/registers/sources/save";

const SLUG = "simulated-processor";

/** Simulated charges are payments like any others, so they need a source. It is made when first wanted. */
export async function simulatedSource(tx: Transaction, userId: string): Promise<Source> {
  await lockNames(tx.db, [SLUG]);
  const [source] = await tx.db.select().from(sources).where(eq(sources.slug, SLUG));
  if (source?.mode === "live")
    throw new Refusal(409, `The simulated processor needs the slug ${SLUG}, which a live source has.`);
  if (source) return source;
  const secret = `whsec_${randomBytes(24).toString("base64")}`;
  const input = { slug: SLUG, name: "Simulated processor", provider: "standard", mode: "test", secret } as const;
  return createSource(tx, { userId, role: "admin" }, input);
}
