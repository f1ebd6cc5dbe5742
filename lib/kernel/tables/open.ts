import type { FileFormat } from "@/db/formats/file-format";
import { csvSheet } from "./csv";
import { HEAD_BYTES } from "./limits";
import type { OpenFile, Sheet } from "./sheet";
import { Unreadable } from "./unreadable";
import { withWorkbook } from "./xlsx";

export const ZIP_SIGNATURE = "504b0304";
const OLD_WORKBOOK_SIGNATURE = "d0cf11e0";

export async function headOf(open: OpenFile): Promise<Buffer> {
  let head = Buffer.alloc(0);
  for await (const chunk of open()) {
    head = Buffer.concat([head, chunk.subarray(0, HEAD_BYTES - head.length)]);
    if (head.length === HEAD_BYTES) break;
  }
  return head;
}

/** The content decides whether it is a workbook, since a file's name often misleads. */
export async function withSheets<T>(
  open: OpenFile,
  format: FileFormat,
  work: (sheets: Sheet[]) => Promise<T>,
): Promise<T> {
  const head = await headOf(open);
  const signature = head.toString("hex", 0, 4);
  if (head.length === 0) throw new Unreadable("The file is empty.");
  if (signature === OLD_WORKBOOK_SIGNATURE)
    throw new Unreadable("This is an .xls workbook, or one with a password. Save it as .xlsx or CSV, without one.");
  return signature === ZIP_SIGNATURE ? withWorkbook(open, work) : work([csvSheet(open, head, format.encoding)]);
}
