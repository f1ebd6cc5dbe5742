import { Readable } from "node:stream";
import { Zip, ZipDeflate } from "fflate";
import { SLICE_BYTES } from "@/lib/kernel/tables/limits";

export interface ZipFile {
  name: string;
  content: Iterable<string | Buffer> | AsyncIterable<string | Buffer>;
}

/** Makes a name that a person gave safe in an archive, where it must not leave its folder. */
export const safeName = (name: string): string => name.replace(/[^\p{L}\p{N}._ -]|^\.+/gu, "_");

/** Info-ZIP's unzip takes the names in an archive from MS-DOS, the default, for a code page's even if marked as UTF-8. */
const MADE_ON_UNIX = { os: 3, attrs: 0o100644 * 2 ** 16 };

async function* zipped(files: AsyncIterable<ZipFile>, mtime: Date): AsyncGenerator<Uint8Array> {
  const ready: Uint8Array[] = [];
  const zip = new Zip((error, chunk) => {
    if (error) throw error;
    ready.push(chunk);
  });
  for await (const { name, content } of files) {
    const entry = Object.assign(new ZipDeflate(name, { level: 1 }), { mtime, ...MADE_ON_UNIX });
    zip.add(entry);
    for await (const piece of content) {
      const bytes = Buffer.from(piece);
      for (let start = 0; start < bytes.length; start += SLICE_BYTES) {
        entry.push(bytes.subarray(start, start + SLICE_BYTES));
        yield* ready.splice(0);
      }
    }
    entry.push(new Uint8Array(), true);
  }
  zip.end();
  yield* ready;
}

/** Streams the files, each read to its end before the next is asked for. */
export function zipReply(name: string, files: AsyncIterable<ZipFile>, mtime: Date) {
  const bytes = Readable.from(zipped(files, mtime), { objectMode: false });
  return {
    headers: { "content-type": "application/zip", "content-disposition": `attachment; filename="${name}.zip"` },
    body: Readable.toWeb(bytes, { strategy: { highWaterMark: 1 } }) as ReadableStream,
  };
}
