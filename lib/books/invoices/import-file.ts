// Reads the invoices that a CSV file or a workbook lists.
import { toMicros, type Micros } from "@/db/micros";
import { minorUnit } from "@/lib/kernel/money/amount";
import { currencyDigits } from "@/lib/kernel/money/currencies";
import { Cells, type Answers, type Columns } from "@/lib/kernel/tables/cells";
import { checkWidth, filledCount, TOTAL_LABEL } from "@/lib/kernel/tables/rows";
import { dayIn, topRows, visitRows } from "@/lib/kernel/tables/settled-rows";
import { cellText, isInDoubt, plainWord, type Sheet } from "@/lib/kernel/tables/sheet";
import { encodingQuestion, Unreadable } from "@/lib/kernel/tables/unreadable";
import { excerpt, storableText } from "@/lib/kernel/text";

const MAX_IMPORTED_INVOICES = 20_000;

/** The likeliest first. A net amount is never taken. */
const HEADERS = {
  reference: "invoice number|invoice no|number|invoice|numer faktury|nr faktury|numer|rechnungsnummer|reference",
  amount: "amount|gross|total|gross amount|invoice total|kwota brutto|brutto|kwota|betrag",
  currency: "currency|waluta|währung",
  customer: "customer|customer name|client|contact name|buyer|nabywca|kontrahent|klient|kunde",
  issuedOn: "issue date|issued on|issued|invoice date|data wystawienia|rechnungsdatum|date",
  dueOn: "due date|due on|due|termin płatności|fälligkeit|fällig am",
  description: "description|opis|beschreibung",
};
type Column = keyof typeof HEADERS;

export interface ListedInvoice {
  line: number;
  reference: string;
  amount: Micros;
  currency: string;
  customer: string | null;
  issuedOn: string | null;
  dueOn: string | null;
  description: string | null;
}

async function findTable(sheets: Sheet[]): Promise<Columns<Column>> {
  for (const sheet of sheets)
    for (const { line, cells } of await topRows(sheet)) {
      const headers = cells.map(cellText);
      const words = headers.map(plainWord);
      const columns: Columns<Column>["columns"] = {};
      for (const [column, names] of Object.entries(HEADERS) as [Column, string][]) {
        const word = names
          .split("|")
          .map(plainWord)
          .find((name) => words.includes(name));
        columns[column] = word ? words.indexOf(word) : undefined;
        if (word && words.lastIndexOf(word) !== columns[column])
          throw new Unreadable(
            `Line ${line} has two columns named "${excerpt(headers[words.indexOf(word)] ?? "", 60)}".`,
          );
      }
      if (columns.reference !== undefined && columns.amount !== undefined)
        return { sheet, line, headers, columns, inUtc: true };
    }
  throw new Unreadable("No row has the headers reference and amount.");
}

function readInvoice(cells: Cells<Column>, table: Columns<Column>): ListedInvoice {
  const { line } = cells.row;
  if (table.sheet.name === "") checkWidth(cells.row, table);
  if (!cells.has("currency") && !cells.answers.currency)
    throw new Unreadable("The file has no column currency. Say which it is in.");
  const currency = cells.currency("currency");
  const amount = toMicros(cells.amount("amount", currency));
  if (amount <= 0n) cells.fail("amount", "must be more than zero. Leave credit notes out");
  if (amount % minorUnit(currencyDigits(currency)) !== 0n) cells.fail("amount", `has more decimals than ${currency}`);
  const dayOf = (column: Column) => (cells.text(column) ? dayIn(cells, column, table.columns[column]) : null);
  function textOf(column: Column, maxChars: number): string | null {
    const text = storableText(cells.text(column)).replace(/\s+/g, " ");
    if (isInDoubt(table.sheet, text)) throw encodingQuestion(`Line ${line}: "${excerpt(text, 60)}"`);
    return text.length > maxChars ? cells.fail(column, `is longer than ${maxChars} characters`) : text || null;
  }
  const [customer, description] = [textOf("customer", 200), textOf("description", 500)];
  return {
    line,
    reference: cells.id("reference"),
    amount,
    currency,
    customer,
    description,
    issuedOn: dayOf("issuedOn"),
    dueOn: dayOf("dueOn"),
  };
}

/** A total, a note or the header again. A row with both a reference and an amount is read, or is a fault. */
function isNoInvoice(cells: Cells<Column>, { headers, columns }: Columns<Column>): boolean {
  const [reference, texts] = [cells.text("reference"), cells.row.cells.map(cellText)];
  if (plainWord(reference) === plainWord(headers[columns.reference ?? -1] ?? "") || TOTAL_LABEL.test(reference))
    return true;
  if (filledCount(cells.row) === 1 && (!reference || /\s|^\D+$/.test(reference))) return true;
  return !reference && (texts.some((text) => TOTAL_LABEL.test(text)) || texts.every((text) => !/\p{L}{4}/u.test(text)));
}

export async function readInvoiceFile(sheets: Sheet[], answers: Answers) {
  const table = await findTable(sheets);
  const cells = new Cells<Column>(table, answers, "UTC");
  const listed = new Map<string, ListedInvoice>();
  const passedOver: number[] = [];
  function read(): void {
    if (listed.size + passedOver.length >= MAX_IMPORTED_INVOICES)
      throw new Unreadable(`The file has more than ${MAX_IMPORTED_INVOICES} rows. Split it.`);
    if (isNoInvoice(cells, table)) {
      passedOver.push(cells.row.line);
      return;
    }
    const invoice = readInvoice(cells, table);
    const twin = listed.get(invoice.reference);
    if (twin) cells.fail("reference", `is also on line ${twin.line}. List each invoice once, with its whole amount`);
    listed.set(invoice.reference, invoice);
  }
  const batches = visitRows(cells, table, { dates: ["issuedOn", "dueOn"], amounts: ["amount"] }, read, () => undefined);
  while (!(await batches.next()).done);
  if (listed.size === 0) throw new Unreadable("The file has no rows under its header.");
  const used = Object.values(table.columns);
  const notRead = table.headers.flatMap((name, index) => (name && !used.includes(index) ? excerpt(name, 60) : []));
  return { listed: [...listed.values()], passedOver, notRead };
}
