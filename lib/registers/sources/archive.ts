import { and, eq } from "drizzle-orm";
import { sources, type Source } from "@/db/schema/sources";
import { wallets } from "@/db/schema/wallets";
import type { Transaction } from "@/lib/kernel/context";
import { found, Refusal } from "@/lib/kernel/refusal";
import { BANK } from "@/lib/providers/bank/bank";

async function lockSource(tx: Transaction, slug: string): Promise<Source> {
  const [source] = await tx.db.select().from(sources).where(eq(sources.slug, slug)).for("no key update");
  return found(source, "source");
}

async function setArchived(tx: Transaction, source: Source, archivedAt: Date | null): Promise<Source> {
  await tx.db.update(sources).set({ archivedAt }).where(eq(sources.id, source.id));
  return { ...source, archivedAt };
}

/** Intake and the books do not look at the mark, so whatever the provider still sends is booked as ever. */
export async function archiveSource(tx: Transaction, slug: string): Promise<Source> {
  const source = await lockSource(tx, slug);
  if (source.archivedAt) throw new Refusal(409, `${source.name} is archived already.`);
  if (source.provider === BANK)
    throw new Refusal(422, `${source.name} is filled from bank statements, and has no account to close.`);
  const charged = await tx.db.$count(wallets, and(eq(wallets.sourceId, source.id), eq(wallets.topUpsOn, true)));
  if (charged > 0) {
    const which = charged === 1 ? "1 wallet is" : `${charged} wallets are`;
    throw new Refusal(
      409,
      `${which} topped up through ${source.name}. Choose another source, or turn top-ups off, first.`,
    );
  }
  return setArchived(tx, source, tx.now());
}

export async function unarchiveSource(tx: Transaction, slug: string): Promise<Source> {
  const source = await lockSource(tx, slug);
  if (!source.archivedAt) throw new Refusal(409, `${source.name} is not archived.`);
  return setArchived(tx, source, null);
}
