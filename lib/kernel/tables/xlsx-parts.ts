// An .xlsx file is a zip archive of XML parts.
import type { Readable } from "node:stream";
import { promisify } from "node:util";
import { SaxesParser } from "saxes";
import yauzl, { type Entry, type Options, type ZipFile } from "yauzl";
import { errorMessage } from "@/lib/kernel/log";
import { MAX_ROW_CHARS, MAX_STATEMENT_BYTES, MAX_STATEMENT_MIB } from "./limits";
import { Unreadable } from "./unreadable";

const MAX_PARTS = 10_000;
const MAX_DEPTH = 64;

export interface XmlVisitor {
  open?(tag: string, attributes: Record<string, string>): void;
  text?(text: string): void;
  close?(tag: string): void;
}

export interface Parts {
  has(name: string): boolean;
  /** Yields after each piece that it has shown to the visitor. */
  visit(name: string, visitor: XmlVisitor): AsyncGenerator<void>;
  close(): void;
}

const damaged = (error: unknown) =>
  error instanceof Unreadable ? error : new Unreadable(`The workbook is damaged: ${errorMessage(error)}`);

const withoutPrefix = (tag: string) => tag.slice(tag.indexOf(":") + 1);

async function* visitXml(stream: Readable, visitor: XmlVisitor): AsyncGenerator<void> {
  const parser = new SaxesParser<{ position: false; xmlns: false }>({ position: false, xmlns: false });
  let depth = 0;
  let charsSinceTag = 0;
  parser.on("opentag", ({ name, attributes }) => {
    if (++depth > MAX_DEPTH) throw new Unreadable(`The workbook's XML is nested deeper than ${MAX_DEPTH} levels.`);
    charsSinceTag = 0;
    visitor.open?.(withoutPrefix(name), attributes);
  });
  parser.on("text", (text) => visitor.text?.(text));
  parser.on("cdata", (text) => visitor.text?.(text));
  parser.on("closetag", ({ name }) => {
    depth--;
    visitor.close?.(withoutPrefix(name));
  });
  for await (const piece of stream.setEncoding("utf8") as AsyncIterable<string>) {
    charsSinceTag += piece.length;
    if (charsSinceTag > MAX_ROW_CHARS) throw new Unreadable(`A cell is longer than ${MAX_ROW_CHARS} characters.`);
    parser.write(piece);
    yield;
  }
  parser.close();
}

/** The sizes are the declared ones, so a refusal is quick; yauzl fails a part that turns out larger. */
function listEntries(zip: ZipFile): Promise<Map<string, Entry>> {
  if (zip.entryCount > MAX_PARTS) throw new Unreadable(`The workbook has more than ${MAX_PARTS} parts.`);
  const entries = new Map<string, Entry>();
  let unpackedBytes = 0;
  return new Promise((resolve, reject) => {
    zip.on("error", reject).on("end", () => resolve(entries));
    zip.on("entry", (entry: Entry) => {
      entries.set(entry.fileName, entry);
      unpackedBytes += entry.uncompressedSize;
      if (unpackedBytes <= MAX_STATEMENT_BYTES) zip.readEntry();
      else reject(new Unreadable(`The workbook unpacks to more than the limit of ${MAX_STATEMENT_MIB} MiB.`));
    });
    zip.readEntry();
  });
}

export async function openParts(path: string): Promise<Parts> {
  let zip: ZipFile | undefined;
  try {
    zip = await promisify<string, Options, ZipFile>(yauzl.open)(path, { lazyEntries: true, autoClose: false });
    const entries = await listEntries(zip);
    const openEntry = promisify<Entry, Readable>(zip.openReadStream.bind(zip));
    return {
      has: (name) => entries.has(name),
      async *visit(name, visitor) {
        const entry = entries.get(name);
        if (!entry) throw new Unreadable(`This archive is not an .xlsx workbook: it lacks ${name}.`);
        try {
          yield* visitXml(await openEntry(entry), visitor);
        } catch (error) {
          throw damaged(error);
        }
      },
      close: zip.close.bind(zip),
    };
  } catch (error) {
    zip?.close();
    throw damaged(error);
  }
}
