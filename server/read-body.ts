import type { Readable } from "node:stream";

/** The whole body, or undefined as soon as it is known to pass `maxBytes`; what follows is discarded, never kept. */
export function readBody(stream: Readable, declaredBytes: unknown, maxBytes: number): Promise<Buffer | undefined> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    stream.on("error", reject);
    if (Number(declaredBytes) > maxBytes) return resolve(undefined);
    stream.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size <= maxBytes) return void chunks.push(chunk);
      chunks.length = 0;
      resolve(undefined);
    });
    stream.on("end", () => resolve(chunks.length === 1 ? chunks[0] : Buffer.concat(chunks)));
  });
}
