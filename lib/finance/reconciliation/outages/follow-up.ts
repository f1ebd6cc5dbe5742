import { and, eq, gte, isNotNull, lte, not, sql } from "drizzle-orm";
import type { Reconciliation } from "@/db/schema/reconciliation";
import { outages, type Outage } from "@/db/schema/reconciliation-outages";
import type { Source } from "@/db/schema/sources";
import { dayOf, spellRange } from "@/lib/kernel/calendar/days";
import { readCompany } from "@/lib/kernel/company/read";
import { transaction, type Context, type Transaction } from "@/lib/kernel/context";
import { HOUR_MS, later } from "@/lib/kernel/durations";
import { providerOf } from "@/lib/providers/registry";
import { recordsOf } from "@/lib/registers/sources/api-access";
import { healExceptions, raiseExceptions } from "@/lib/registers/exceptions/raise";
import { loadSources } from "@/lib/registers/sources/find";
import { ON_ITS_WAY_MS } from "../compare/horizon";
import { retryIfDue } from "../runs/schedule";
import { queueRun } from "../runs/start";
import { requireRun } from "../runs/view";
import { canPull } from "../settings";

export const FOLLOW_UP_OUTAGES = "follow up outages";
/** A pull costs nobody's time, but a file does, so a short outage is left to the provider's retries. */
const FILE_NEEDED_AFTER_MS = HOUR_MS;

const fileNeededKey = (outageId: string) => `file_needed:${outageId}`;

async function askForFile(tx: Transaction, source: Source, { id, cause, from }: Outage, to: Date): Promise<void> {
  const longEnoughMs = Math.min(FILE_NEEDED_AFTER_MS, providerOf(source).retryHorizonMs(source.settings));
  if (later(from, longEnoughMs) > to) return;
  const { timeZone } = await readCompany(tx);
  const what = cause === "down" ? "Intake was down" : "Notifications were rejected";
  const lack = canPull(source)
    ? `${providerOf(source).title} cannot list what was missed`
    : `${source.name} has no API key to check what was missed`;
  const query = new URLSearchParams({ source: source.slug, first: dayOf(from, timeZone), last: dayOf(to, timeZone) });
  await raiseExceptions(tx, [
    {
      key: fileNeededKey(id),
      kind: "file_needed",
      sourceId: source.id,
      fault: "An outage can be checked only against a file",
      cause: `${what} from ${spellRange({ from, to }, timeZone)}, and ${lack}. Upload the provider's statement for those days.`,
      link: `/reconciliations/new?${query.toString()}`,
    },
  ]);
}

async function followUp(tx: Transaction, source: Source, outage: Outage, to: Date): Promise<void> {
  const thisOne = eq(outages.id, outage.id);
  const records = recordsOf(source);
  // What happened just before the outage may have been announced during it.
  const range = { from: later(outage.from, -ON_ITS_WAY_MS), to };
  const pull = () => queueRun(tx, { sourceId: source.id, occasion: "outage", ...range });
  if (!canPull(source) || !records?.list) {
    if (canPull(source)) await pull();
    await askForFile(tx, source, outage, to);
    await tx.db.update(outages).set({ followedUp: true }).where(thisOne);
  } else if (outage.reconciliationId) {
    await retryIfDue(tx, await requireRun(tx, outage.reconciliationId));
  } else if (!records.lagMs || later(to, records.lagMs) <= tx.now()) {
    const reconciliationId = await pull();
    await tx.db.update(outages).set({ reconciliationId }).where(thisOne);
  }
}

export function followUpOutages(ctx: Context): Promise<void> {
  return transaction(ctx, async (tx) => {
    const ended = await tx.db
      .select()
      .from(outages)
      .where(and(isNotNull(outages.to), not(outages.followedUp)))
      .for("no key update", { skipLocked: true });
    if (ended.length === 0) return;
    const sources = await loadSources(tx, ended);
    for (const outage of ended) if (outage.to) await followUp(tx, sources(outage.sourceId), outage, outage.to);
  });
}

/** Credits a finished reconciliation with the outages that it covers and that none has covered before. */
export async function settleOutages(tx: Transaction, { id, sourceId, from, to, asOf }: Reconciliation): Promise<void> {
  const checkedUntil = asOf && asOf < to ? asOf : to;
  const unsettled = sql`not exists (
    select from reconciliations where id = ${outages.reconciliationId} and id <> ${id} and status <> 'failed'
  )`;
  const settled = await tx.db
    .update(outages)
    .set({ reconciliationId: id, followedUp: true })
    .where(and(eq(outages.sourceId, sourceId), gte(outages.from, from), lte(outages.to, checkedUntil), unsettled))
    .returning({ id: outages.id });
  const because = "A reconciliation has covered the outage.";
  await healExceptions(
    tx,
    settled.map((outage) => ({ key: fileNeededKey(outage.id), because })),
  );
}
