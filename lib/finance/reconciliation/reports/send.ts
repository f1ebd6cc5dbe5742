import type { Reconciliation } from "@/db/schema/reconciliation";
import type { Transaction } from "@/lib/kernel/context";
import { notify } from "@/lib/registers/outbox/notices/notify";
import { showRun } from "../runs/view";
import { readSettings } from "../settings";
import { reportText } from "./text";

export async function sendReport(tx: Transaction, { id, sourceId }: Reconciliation): Promise<void> {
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
