import { createWriteStream } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import type { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { promisify } from "node:util";
import yauzl, { type Entry, type Options, type ZipFile } from "yauzl";
import { errorMessage } from "@/lib/kernel/log";
import type { OpenFile } from "@/lib/kernel/tables/sheet";
import { Unreadable } from "@/lib/kernel/tables/unreadable";
import { MAX_ARCHIVED_FILES, MAX_BANK_FILE_BYTES, MAX_BANK_FILE_MIB } from "./limits";

export interface ArchivedFile {
  name: string;
  open: OpenFile;
}

/** Folders, and what macOS adds to an archive. */
const NO_FILE = /\/$|(?:^|\/)(?:__MACOSX\/|\.DS_Store$)/;

const damaged = (error: unknown) =>
  error instanceof Unreadable ? error : new Unreadable(`The archive cannot be read: ${errorMessage(error)}`);

/** The sizes are the declared ones, so a refusal is quick; yauzl fails a file that turns out larger. */
function listEntries(zip: ZipFile): Promise<Entry[]> {
  if (zip.entryCount > MAX_ARCHIVED_FILES)
    throw new Unreadable(`The archive has more than ${MAX_ARCHIVED_FILES} files.`);
  const entries: Entry[] = [];
  let unpackedBytes = 0;
  return new Promise((resolve, reject) => {
    zip.on("error", reject).on("end", () => resolve(entries));
    zip.on("entry", (entry: Entry) => {
      if (!NO_FILE.test(entry.fileName)) entries.push(entry);
      unpackedBytes += entry.uncompressedSize;
      if (unpackedBytes <= MAX_BANK_FILE_BYTES) zip.readEntry();
      else reject(new Unreadable(`The archive unpacks to more than the limit of ${MAX_BANK_FILE_MIB} MiB.`));
    });
    zip.readEntry();
  });
}

async function* bytesOf(zip: ZipFile, entry: Entry): AsyncGenerator<Uint8Array> {
  try {
    if (entry.isEncrypted()) throw new Unreadable("The archive has a password. Unpack it, and upload its files.");
    yield* await promisify<Entry, Readable>(zip.openReadStream.bind(zip))(entry);
  } catch (error) {
    throw damaged(error);
  }
}

/** An archive is read from its end, so it is copied to a temporary folder for as long as `work` runs. */
export async function withArchive<T>(open: OpenFile, work: (files: ArchivedFile[]) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(path.join(tmpdir(), "quittance-archive-"));
  const copy = path.join(folder, "archive");
  let opened: ZipFile | undefined;
  async function list(): Promise<ArchivedFile[]> {
    const zip = await promisify<string, Options, ZipFile>(yauzl.open)(copy, { lazyEntries: true, autoClose: false });
    opened = zip;
    return (await listEntries(zip)).map((entry) => ({ name: entry.fileName, open: () => bytesOf(zip, entry) }));
  }
  try {
    await pipeline(open(), createWriteStream(copy));
    const files = await list().catch((error: unknown) => Promise.reject(damaged(error)));
    return await work(files.sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true })));
  } finally {
    opened?.close();
    await rm(folder, { recursive: true, force: true });
  }
}
