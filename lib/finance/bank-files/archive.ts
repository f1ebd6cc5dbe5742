import { createWriteStream } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { pipeline } from "node:stream/promises";
import type { Entry, ZipFile } from "yauzl";
import { errorMessage } from "@/lib/kernel/log";
import type { OpenFile } from "@/lib/kernel/tables/sheet";
import { Unreadable } from "@/lib/kernel/tables/unreadable";
import { listEntries, openEntry, openZip } from "@/lib/kernel/tables/zip";
import { MAX_ARCHIVED_FILES, MAX_BANK_FILE_BYTES, MAX_BANK_FILE_MIB } from "./limits";

export interface ArchivedFile {
  name: string;
  open: OpenFile;
}

/** Folders, and what macOS adds to an archive. */
const NO_FILE = /\/$|(?:^|\/)(?:__MACOSX\/|\.DS_Store$)/;

const damaged = (error: unknown) =>
  error instanceof Unreadable ? error : new Unreadable(`The archive cannot be read: ${errorMessage(error)}`);

async function listFiles(zip: ZipFile): Promise<Entry[]> {
  if (zip.entryCount > MAX_ARCHIVED_FILES)
    throw new Unreadable(`The archive has more than ${MAX_ARCHIVED_FILES} files.`);
  const tooLarge = `The archive unpacks to more than the limit of ${MAX_BANK_FILE_MIB} MiB.`;
  return (await listEntries(zip, MAX_BANK_FILE_BYTES, tooLarge)).filter(({ fileName }) => !NO_FILE.test(fileName));
}

async function* bytesOf(zip: ZipFile, entry: Entry): AsyncGenerator<Uint8Array> {
  try {
    if (entry.isEncrypted()) throw new Unreadable("The archive has a password. Unpack it, and upload its files.");
    yield* await openEntry(zip, entry);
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
    const zip = await openZip(copy);
    opened = zip;
    return (await listFiles(zip)).map((entry) => ({ name: entry.fileName, open: () => bytesOf(zip, entry) }));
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
