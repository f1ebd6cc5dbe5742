import type { Readable } from "node:stream";
import { promisify } from "node:util";
import yauzl, { type Entry, type Options, type ZipFile } from "yauzl";
import { Unreadable } from "./unreadable";

export const openZip = (path: string): Promise<ZipFile> =>
  promisify<string, Options, ZipFile>(yauzl.open)(path, { lazyEntries: true, autoClose: false });

export const openEntry = (zip: ZipFile, entry: Entry): Promise<Readable> =>
  promisify<Entry, Readable>(zip.openReadStream.bind(zip))(entry);

/** The sizes are the declared ones, so a refusal is quick; yauzl fails an entry that turns out larger. */
export function listEntries(zip: ZipFile, maxBytes: number, tooLarge: string): Promise<Entry[]> {
  const entries: Entry[] = [];
  let unpackedBytes = 0;
  return new Promise((resolve, reject) => {
    zip.on("error", reject).on("end", () => resolve(entries));
    zip.on("entry", (entry: Entry) => {
      entries.push(entry);
      unpackedBytes += entry.uncompressedSize;
      if (unpackedBytes <= maxBytes) zip.readEntry();
      else reject(new Unreadable(tooLarge));
    });
    zip.readEntry();
  });
}
