import { existsSync, openAsBlob } from "node:fs";
import path from "node:path";
import { reportText } from "@/lib/finance/reconciliation/reports/text";
import type { ReconciliationView } from "@/lib/finance/reconciliation/runs/view";
import { callServer, client, serverUrl } from "./client";
import { EXIT } from "./exit-codes";
import { follow } from "./follow";
import { progress, report, type OutputOptions } from "./output";

export type ReconcileOptions = OutputOptions & { from: string; to: string; file?: string };

export async function reconcile(source: string, { from, to, file, json }: ReconcileOptions): Promise<void> {
  const request = { source, from, to };
  const { id } = file ? await upload(request, file) : await client.reconciliations.create(request);
  const result = await follow(() => client.reconciliations.get({ id }), describeProgress);
  const link = serverUrl(`/reconciliations/${id}`).href;
  const hasFailed = result.status === "failed";
  if (hasFailed) console.error(`${result.error}\n${link}`);
  if (json || !hasFailed) report({ json }, result, `${reportText(result)}\n${link}`);
  if (hasFailed) process.exitCode = EXIT.failed;
  else if (result.openGaps > 0) process.exitCode = EXIT.needsAttention;
}

/** Uploads a statement through the REST route, which streams a file of any size to disk. */
async function upload(fields: Record<string, string>, file: string): Promise<{ id: string }> {
  if (!existsSync(file)) throw new Error(`There is no file ${file}.`);
  const body = new FormData();
  for (const [name, value] of Object.entries(fields)) body.set(name, value);
  body.set("file", await openAsBlob(file), path.basename(file));
  progress(`Uploading ${file}`);
  const reply = await callServer(new Request(serverUrl("/api/v1/reconciliations"), { method: "POST", body }));
  const answer = (await reply.json().catch(() => ({}))) as { id?: string; message?: string };
  if (!answer.id) throw new Error(answer.message ?? `The upload was answered with ${reply.status}.`);
  return { id: answer.id };
}

function describeProgress({ progress: at }: ReconciliationView): string {
  if (!at) return "Waiting for a worker";
  return `Reconciling: ${at.step}, ${at.of ? `${Math.floor((100 * at.done) / at.of)}%` : at.done}`;
}
