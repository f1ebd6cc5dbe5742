import { existsSync, openAsBlob } from "node:fs";
import { readFile } from "node:fs/promises";
import path from "node:path";
import { prettifyError, ZodError } from "zod";
import { disagreementText } from "@/lib/finance/reconciliation/runs/disagreement-text";
import { reportText } from "@/lib/finance/reconciliation/reports/text";
import type { ReconciliationView } from "@/lib/finance/reconciliation/runs/view";
import { statementMapping } from "@/lib/finance/statements/mapping";
import { errorMessage } from "@/lib/kernel/log";
import { callServer, client, serverUrl } from "./client";
import { EXIT, UsageError } from "./exit-codes";
import { follow } from "./follow";
import { progress, report, type OutputOptions } from "./output";

export type ReconcileOptions = OutputOptions & { from: string; to: string; file?: string };
export type AnswerOptions = OutputOptions & {
  confirm?: string;
  discard?: boolean;
  again?: boolean;
  mapping?: string;
  reason?: string;
};

export async function reconcile(source: string, { from, to, file, json }: ReconcileOptions): Promise<void> {
  const request = { source, from, to };
  const { id } = file ? await upload(request, file) : await client.reconciliations.create(request);
  await awaitResult(id, { json });
}

export async function answer(id: string, { confirm, discard, again, mapping, reason, json }: AnswerOptions) {
  if (confirm !== undefined || discard) {
    if (!reason) throw new UsageError("Give a --reason.");
    if (discard) await client.reconciliations.discard({ id, reason });
    else await client.reconciliations.confirm({ id, reason, digest: confirm });
  } else if (again ?? mapping) {
    await client.reconciliations.retry({ id, mapping: mapping ? await readMapping(mapping) : undefined });
  }
  await awaitResult(id, { json });
}

async function readMapping(file: string) {
  try {
    return statementMapping.parse(JSON.parse(await readFile(file, "utf8")));
  } catch (error) {
    throw new UsageError(
      `${file} holds no mapping: ${error instanceof ZodError ? prettifyError(error) : errorMessage(error)}`,
    );
  }
}

function textOf(run: ReconciliationView): string {
  if (run.status === "discarded") return "It is discarded.";
  if (run.status !== "waiting" || !run.disagreement) return reportText(run);
  const command = `  quittance answer ${run.id}`;
  return [
    disagreementText(run.disagreement),
    "",
    "Answer with one of:",
    `${command} --confirm ${run.disagreement.digest} --reason TEXT`,
    `${command} ${run.file ? "--mapping FILE" : "--again"}`,
    `${command} --discard --reason TEXT`,
  ].join("\n");
}

async function awaitResult(id: string, { json }: OutputOptions): Promise<void> {
  const result = await follow(() => client.reconciliations.get({ id }), describeProgress);
  const link = serverUrl(`/reconciliations/${id}`).href;
  const hasFailed = result.status === "failed";
  if (hasFailed) console.error(`${result.error}\n${link}`);
  if (json || !hasFailed) report({ json }, result, `${textOf(result)}\n${link}`);
  if (hasFailed) process.exitCode = EXIT.failed;
  else if (result.status === "waiting" || result.openGaps > 0) process.exitCode = EXIT.needsAttention;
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
