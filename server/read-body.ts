import type { Incoming } from "./incoming";

/** The whole body, or undefined as soon as it is known to pass `maxBytes`; what follows is discarded, never kept. */
export function readBody({ headers, body }: Incoming, maxBytes: number): Promise<Buffer | undefined> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    body.on("error", reject);
    if (Number(headers["content-length"]) > maxBytes) return resolve(undefined);
    body.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size <= maxBytes) {
        chunks.push(chunk);
        return;
      }
      chunks.length = 0;
      resolve(undefined);
    });
    body.on("end", () => resolve(chunks.length === 1 ? chunks[0] : Buffer.concat(chunks)));
  });
}
