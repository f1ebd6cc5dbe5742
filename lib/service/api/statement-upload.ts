// A large statement is streamed to a temporary file, which the API's own multipart parser would hold in memory.
import { createWriteStream, openAsBlob } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import type { Readable } from "node:stream";
import { finished, pipeline } from "node:stream/promises";
import busboy from "busboy";
import type { ZodType } from "zod";
import { uploadedView, uploadFields, uploadStatement } from "@/lib/finance/bank-statements/upload";
import { reconciliationRequest, requestRun, requireUploader } from "@/lib/finance/reconciliation/runs/start";
import { showRun } from "@/lib/finance/reconciliation/runs/view";
import { ACCESS, may } from "@/lib/kernel/access";
import { refuseUnknownFields } from "@/lib/kernel/api/unknown-fields";
import type { Context } from "@/lib/kernel/context";
import type { Headers } from "@/lib/kernel/http";
import { errorMessage } from "@/lib/kernel/log";
import { Refusal } from "@/lib/kernel/refusal";
import { MAX_STATEMENT_BYTES, MAX_STATEMENT_MIB } from "@/lib/kernel/tables/limits";
import { storableText } from "@/lib/kernel/text";
import { authenticate } from "@/lib/oversight/auth/authenticate";

interface Upload {
  method: string;
  url: string;
  headers: Headers;
  body: Readable;
}

const MAX_FIELDS = 10;
const MAX_FIELD_BYTES = 64 * 1024;
const MAX_BODY_BYTES = MAX_STATEMENT_BYTES + MAX_FIELDS * MAX_FIELD_BYTES;

const tooLarge = () => new Refusal(413, `The file is larger than ${MAX_STATEMENT_MIB} MiB. Split it by date.`);

export const isStatementUpload = ({ method, url, headers }: Upload): boolean =>
  method === "POST" &&
  /^\/api\/v1\/(?:reconciliations|bank-statements)\/?(\?|$)/.test(url) &&
  /^multipart\//i.test(headers["content-type"] ?? "");

async function spool({ headers, body }: Upload, destination: string) {
  const fields: Record<string, string> = {};
  let saved: { name: string; written: Promise<void> } | undefined;
  try {
    const limits = { files: 1, fields: MAX_FIELDS, fieldSize: MAX_FIELD_BYTES };
    const form = busboy({ headers, limits, defParamCharset: "utf8" });
    let size = 0;
    form.on("field", (name, value) => {
      fields[name] = storableText(value);
    });
    form.on("filesLimit", () => form.destroy(new Refusal(400, "file: must be one file")));
    form.on("fieldsLimit", () => form.destroy(new Refusal(400, `The form has more than ${MAX_FIELDS} fields.`)));
    form.on("file", (name, stream, { filename }) => {
      if (name !== "file") {
        stream.on("error", () => {}).resume();
        form.destroy(new Refusal(400, `${storableText(name)}: is not a known field (send the file as file)`));
        return;
      }
      saved = { name: filename ?? "statement", written: pipeline(stream, createWriteStream(destination)) };
      saved.written.catch((error: Error) => form.destroy(error));
    });
    // Not a pipeline, which would destroy the request before a refusal could be sent.
    body.on("error", (error) => form.destroy(error)).pipe(form);
    body.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size > MAX_BODY_BYTES) form.destroy(tooLarge());
    });
    await finished(form);
    await saved?.written;
  } catch (error) {
    throw error instanceof Refusal ? error : new Refusal(400, `The upload could not be read: ${errorMessage(error)}`);
  }
  if (!saved) throw new Refusal(400, "file: is required in a multipart request");
  return { fields, file: new File([await openAsBlob(destination)], saved.name) };
}

function parsed<Input>(schema: ZodType<Input>, fields: Record<string, string>): Input {
  refuseUnknownFields(schema, fields);
  const input = schema.safeParse(fields);
  if (input.success) return input.data;
  throw new Refusal(400, input.error.issues.map((issue) => `${issue.path.join(".")}: ${issue.message}`).join("; "));
}

export async function receiveStatement(ctx: Context, upload: Upload): Promise<Response> {
  const actor = await authenticate(ctx, upload.headers);
  if (!actor) throw new Refusal(401, "Sign in, or send an API key as `Authorization: Bearer <key>`.");
  const isBanks = upload.url.includes("/v1/bank-statements");
  if (isBanks && !may(actor.role, "finance"))
    throw new Refusal(403, `This needs one of the roles ${ACCESS.finance.join(", ")}; yours is ${actor.role}.`);
  requireUploader(actor);
  if (Number(upload.headers["content-length"]) > MAX_BODY_BYTES) throw tooLarge();

  const folder = await mkdtemp(path.join(tmpdir(), "quittance-upload-"));
  try {
    const { fields, file } = await spool(upload, path.join(folder, "file"));
    if (file.size > MAX_STATEMENT_BYTES) throw tooLarge();
    if (isBanks)
      return Response.json(
        uploadedView.parse(await uploadStatement(ctx, actor, file, parsed(uploadFields, fields).mapping)),
      );
    return Response.json(await showRun(ctx, await requestRun(ctx, actor, parsed(reconciliationRequest, fields), file)));
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
