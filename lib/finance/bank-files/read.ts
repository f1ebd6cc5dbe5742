// Tells a bank file's format from its content, since its name often misleads, and streams it through that reader.
import iconv from "iconv-lite";
import type { BankFormat, BankMapping } from "@/db/formats/bank";
import { detectEncoding, textOf } from "@/lib/kernel/tables/csv";
import { headOf, withSheets, ZIP_SIGNATURE } from "@/lib/kernel/tables/open";
import type { OpenFile } from "@/lib/kernel/tables/sheet";
import { Unreadable } from "@/lib/kernel/tables/unreadable";
import { excerpt } from "@/lib/kernel/text";
import { withArchive, type ArchivedFile } from "./archive";
import { CamtReader, isXml } from "./camt";
import { isMt940, Mt940Reader } from "./mt940";
import { isOfx, OfxReader } from "./ofx";
import { Output, type Batch, type TextReader } from "./part";
import { findTable, type Known } from "./table";
import { readTable } from "./table-rows";

export interface BankFile {
  format: BankFormat;
  /** Files of one layout spell a line alike. */
  layout: string;
  /** What was given, with what was remembered for a table of these headers. */
  mapping: BankMapping;
  /** The likeliest encoding of a file whose bytes do not show it. */
  guessedEncoding: string | undefined;
  /** Throws `Unreadable` at the first fault. */
  batches: AsyncGenerator<Batch>;
}

const TEXT_FORMATS: [BankFormat, (head: string) => boolean, (output: Output, given: BankMapping) => TextReader][] = [
  ["ofx", isOfx, (output, given) => new OfxReader(output, given)],
  ["camt", isXml, (output) => new CamtReader(output)],
  ["mt940", isMt940, (output) => new Mt940Reader(output)],
];

/** Undefined unless it has one of the formats that are made for statements. */
async function asStatement(open: OpenFile, given: BankMapping) {
  const head = await headOf(open);
  const { encoding, certain } = given.encoding ? { encoding: given.encoding, certain: true } : detectEncoding(head);
  const start = iconv.decode(head, encoding);
  const fitting = TEXT_FORMATS.find(([, fits]) => fits(start));
  if (!fitting) return undefined;
  const [format, , readerOf] = fitting;
  async function* read(output: Output): AsyncGenerator<Batch> {
    const reader = readerOf(output, given);
    const partsBefore = output.parts;
    for await (const text of textOf(open, encoding)) {
      reader.write(text);
      yield output.take();
    }
    reader.end();
    if (output.parts === partsBefore) throw new Unreadable("The file holds no statement of a bank account.");
    yield output.take();
  }
  return { format, guessedEncoding: certain ? undefined : encoding, read };
}

/** Banks put a PDF beside each statement, so files of other kinds are passed over. */
async function fromArchive(files: ArchivedFile[], mapping: BankMapping): Promise<BankFile> {
  const statements: { name: string; statement: NonNullable<Awaited<ReturnType<typeof asStatement>>> }[] = [];
  for (const { name, open } of files) {
    const statement = await asStatement(open, mapping);
    if (statement) statements.push({ name, statement });
    else if (!/\.(?:pdf|p7s|sig|html?)$/i.test(name))
      throw new Unreadable(
        `${excerpt(name, 100)} in the archive is not MT940, camt.053 or OFX. Upload the files singly.`,
      );
  }
  const [format, other] = new Set(statements.map(({ statement }) => statement.format));
  if (!format) throw new Unreadable("The archive holds no MT940, camt.053 or OFX file.");
  if (other) throw new Unreadable("The archive holds statements in two formats. Upload those of one.");
  async function* batches(): AsyncGenerator<Batch> {
    const output = new Output();
    for (const { name, statement } of statements)
      try {
        yield* statement.read(output);
      } catch (error) {
        throw error instanceof Unreadable
          ? new Unreadable(`${excerpt(name, 100)}: ${error.message}`, error.question)
          : error;
      }
  }
  const guessedEncoding = statements.map(({ statement }) => statement.guessedEncoding).find(Boolean);
  return { format, layout: format, mapping, guessedEncoding, batches: batches() };
}

/** The file can be read only while `work` runs. */
export async function withBankFile<T>(open: OpenFile, known: Known, work: (file: BankFile) => Promise<T>): Promise<T> {
  const { mapping } = known;
  const asTable = () =>
    withSheets(open, mapping, async (sheets) => {
      const table = await findTable(sheets, known);
      const guessedEncoding = table.sheet.guess?.encoding;
      const batches = readTable(table, new Output());
      return work({ format: "table", layout: table.layout, mapping: table.mapping, guessedEncoding, batches });
    });
  const signature = (await headOf(open)).subarray(0, 4);
  if (signature.toString() === "%PDF")
    throw new Unreadable("This is a PDF. Download the statement as MT940, camt.053, OFX, CSV or xlsx instead.");
  if (signature.toString("hex") === ZIP_SIGNATURE)
    return withArchive(open, async (files) =>
      files.some(({ name }) => name === "xl/workbook.xml") ? asTable() : work(await fromArchive(files, mapping)),
    );
  const statement = await asStatement(open, mapping);
  if (!statement) return asTable();
  const { format, guessedEncoding } = statement;
  return work({ format, layout: format, mapping, guessedEncoding, batches: statement.read(new Output()) });
}
