// An .xlsx file is a zip archive of XML parts.
import type { Readable } from "node:stream";
import { SaxesParser } from "saxes";
import type { Entry, ZipFile } from "yauzl";
import { errorMessage } from "@/lib/kernel/log";
import { MAX_ROW_CHARS, MAX_STATEMENT_BYTES, MAX_STATEMENT_MIB } from "./limits";
import { Unreadable } from "./unreadable";
import { listEntries, openEntry, openZip } from "./zip";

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

async function listParts(zip: ZipFile): Promise<Map<string, Entry>> {
  if (zip.entryCount > MAX_PARTS) throw new Unreadable(`The workbook has more than ${MAX_PARTS} parts.`);
  const tooLarge = `The workbook unpacks to more than the limit of ${MAX_STATEMENT_MIB} MiB.`;
  return new Map((await listEntries(zip, MAX_STATEMENT_BYTES, tooLarge)).map((entry) => [entry.fileName, entry]));
}

export async function openParts(path: string): Promise<Parts> {
  let zip: ZipFile | undefined;
  try {
    const opened = await openZip(path);
    zip = opened;
    const entries = await listParts(opened);
    return {
      has: (name) => entries.has(name),
      async *visit(name, visitor) {
        const entry = entries.get(name);
        if (!entry) throw new Unreadable(`This archive is not an .xlsx workbook: it lacks ${name}.`);
        try {
          yield* visitXml(await openEntry(opened, entry), visitor);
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
