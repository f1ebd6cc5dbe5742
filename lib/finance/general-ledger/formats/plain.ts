// A table with the columns that were asked for.
import type { PlainColumn } from "@/db/formats/journal-words";
import { toDecimal } from "@/db/micros";
import { guarded } from "@/lib/kernel/exports/csv";
import { formatAmount } from "@/lib/kernel/money/amount";
import { csvOf, linesOf, oneLine, type FileFacts, type Format, type Journal, type Pair } from "./format";

/** The page previews these too. */
export const plainLines = ({ number, day, title, pairs }: Journal, facts: Pick<FileFacts, "currency" | "digits">) =>
  pairs.flatMap((pair: Pair) =>
    linesOf(pair).map(({ account, code, name, taxCode, signed }) => {
      const { description, movement, source, amount, rate, rateOrigin } = pair;
      return {
        journal: number,
        day,
        title,
        code,
        name,
        taxCode,
        debit: signed > 0n ? toDecimal(signed, facts.digits) : null,
        credit: signed < 0n ? toDecimal(-signed, facts.digits) : null,
        amount: toDecimal(signed, facts.digits),
        currency: facts.currency,
        description,
        account,
        movement,
        source,
        originalAmount: amount === null ? null : formatAmount(signed > 0n ? amount : -amount, pair.currency),
        originalCurrency: pair.currency,
        rate,
        rateOrigin,
      } satisfies Record<PlainColumn, string | null>;
    }),
  );

const NUMBERS: PlainColumn[] = ["debit", "credit", "amount", "originalAmount", "rate"];

const headerOf = (column: PlainColumn) =>
  column.replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`).replace(/^./, (first) => first.toUpperCase());

export const plain: Format = {
  title: "a plain table",
  maxPairs: Infinity,
  needs: ["code", "name"],
  fileName: (stem) => `journal-${stem}.csv`,
  faultsOf: () => [],
  notices: () => [],
  write(journals, facts) {
    const { columns, separator } = facts.plain;
    const [delimiter, mark] = separator === "comma" ? [",", "."] : [";", ","];
    const cellOf = (column: PlainColumn, text: string) =>
      NUMBERS.includes(column) ? text.replace(".", mark) : guarded(oneLine(text));
    const lines = journals.flatMap((journal) => plainLines(journal, facts));
    const rows = lines.map((line) => columns.map((column) => cellOf(column, line[column] ?? "")));
    // Excel reads UTF-8 only after the byte order mark.
    return Buffer.from(`\uFEFF${csvOf([columns.map(headerOf), ...rows], delimiter)}`);
  },
};
