import { Readable } from "node:stream";
import { z } from "zod";
import { byId } from "@/lib/kernel/api/fields";
import { Refusal } from "@/lib/kernel/refusal";
import { fileView, readFile, requireFile } from "@/lib/registers/files/read";
import { storeFile } from "@/lib/registers/files/store";
import { action, operation } from "./operation";

const MAX_EVIDENCE_MIB = 25;

const upload = action("triage", {
  method: "POST",
  path: "/files",
  tags: ["Files"],
  summary: "Store a file as evidence",
  description: `Multipart, with the file in \`file\`; at most ${MAX_EVIDENCE_MIB} MiB. Name it by \`fileId\` afterwards.`,
})
  .input(z.object({ file: z.file() }))
  .output(fileView)
  .handler(({ context: { ctx, actor }, input: { file } }) => {
    if (file.size === 0) throw new Refusal(400, "file: is empty");
    if (file.size > MAX_EVIDENCE_MIB * 1024 * 1024)
      throw new Refusal(413, `file: is larger than ${MAX_EVIDENCE_MIB} MiB`);
    return storeFile(ctx, actor.userId, file, file.name);
  });

const percentEncoded = (name: string) =>
  encodeURIComponent(name).replace(/['()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`);

const download = operation("read_bodies", {
  method: "GET",
  path: "/files/{id}",
  tags: ["Files"],
  summary: "Download a stored file",
  outputStructure: "detailed",
})
  .input(byId)
  .output(z.object({ headers: z.record(z.string(), z.string()), body: z.instanceof(ReadableStream) }))
  .handler(async ({ context: { ctx }, input }) => {
    const file = await requireFile(ctx, input.id);
    // Never shown in place, since a file may be a page with a script.
    const headers = {
      "content-type": "application/octet-stream",
      "content-length": String(file.size),
      "content-disposition": `attachment; filename*=UTF-8''${percentEncoded(file.name)}`,
      "x-content-type-options": "nosniff",
    };
    return {
      headers,
      body: Readable.toWeb(Readable.from(readFile(ctx, file.id), { objectMode: false }), {
        strategy: { highWaterMark: 1 },
      }) as ReadableStream,
    };
  });

export const fileOperations = { files: { upload, download } };
