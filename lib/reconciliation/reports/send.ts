import type { Context } from "@/lib/context";
import { notify } from "@/lib/outbox/notify";
import { showRun } from "../runs/view";
import type { Reconciliation } from "@/db/schema/reconciliation";
import { readSettings } from "../settings";
import { reportText } from "./text";

export async function sendReport(tx: Context, { id, sourceId }: Reconciliation): Promise<void> {
  const { readers } = await readSettings(tx, sourceId);
  if (readers.length === 0) return;
  const run = await showRun(tx, id);
  const gaps = run.summary?.gaps ?? 0;
  const outcome = gaps === 0 ? "clean" : `${gaps} ${gaps === 1 ? "gap" : "gaps"}`;
  await notify(tx, {
    key: `reconciliation:${id}`,
    subject: `${run.sourceName}, ${run.range}: ${outcome}`,
    text: `${reportText(run)}\n${tx.settings.publicUrl}/reconciliations/${id}\n`,
    emails: readers,
  });
}
