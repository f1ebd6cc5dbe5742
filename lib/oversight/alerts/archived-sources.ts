// An archived source raises no alert but one: that its provider is sending again.
import { and, eq, inArray } from "drizzle-orm";
import { exceptions } from "@/db/schema/exceptions";
import type { Source } from "@/db/schema/sources";
import { spellTime } from "@/lib/kernel/calendar/days";
import type { Transaction } from "@/lib/kernel/context";
import type { ExceptionKind } from "@/lib/registers/exceptions/kinds";
import { healExceptions, raiseExceptions } from "@/lib/registers/exceptions/raise";

/** Rejections have their own watch, which keeps asking about those that mention money. */
const ALERTS: ExceptionKind[] = ["source_quiet", "acknowledgements_lost", "reconciliation_missed", "file_needed"];

const heardKey = (source: Source) => `archived_source_heard:${source.id}`;

export async function endAlerts(tx: Transaction, source: Source): Promise<void> {
  const open = await tx.db
    .select({ key: exceptions.key })
    .from(exceptions)
    .where(and(eq(exceptions.sourceId, source.id), eq(exceptions.status, "open"), inArray(exceptions.kind, ALERTS)));
  await healExceptions(
    tx,
    open.map(({ key }) => ({ key, because: "The source was archived." })),
  );
}

export const endHeardAlert = (tx: Transaction, source: Source): Promise<void> =>
  healExceptions(tx, [{ key: heardKey(source), because: "The source is in use again." }]);

/** Once a person has closed the exception, only a later notification opens it again. */
export async function tellIfHeard(tx: Transaction, source: Source, heardAt: Date | null): Promise<void> {
  if (!heardAt || !source.archivedAt || heardAt <= source.archivedAt) return;
  const key = heardKey(source);
  const [told] = await tx.db.select({ closedAt: exceptions.closedAt }).from(exceptions).where(eq(exceptions.key, key));
  if (told && (!told.closedAt || told.closedAt >= heardAt)) return;
  await raiseExceptions(tx, [
    {
      key,
      kind: "archived_source_heard",
      sourceId: source.id,
      fault: "Its provider is still sending.",
      cause: `${source.name} is archived, but its provider sent a notification at ${spellTime(heardAt)}. It was stored, and is processed like any other.`,
      link: `/sources/${source.slug}`,
    },
  ]);
}
