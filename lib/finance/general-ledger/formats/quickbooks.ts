// QuickBooks Online's import of journal entries. Rows with the same number are one entry, and accounts go by name.
import { toDecimal } from "@/db/micros";
import { ledgerLabel } from "@/lib/registers/ledger/labels";
import { csvOf, formulaFaults, linesOf, type Format } from "./format";

const HEADER = ["Journal No.", "Journal Date", "Account Name", "Debits", "Credits", "Description"];
const MAX_LINES = 999;

export const quickbooks: Format = {
  title: "QuickBooks Online",
  maxPairs: Math.floor((MAX_LINES - 1) / 2),
  needs: ["name"],
  standIn: (account) => ({ name: `Quittance:${ledgerLabel(account)}` }),
  fileName: (stem) => `quickbooks-${stem}.csv`,
  faultsOf: ({ debit, credit }) => formulaFaults([debit.name, credit.name]),
  notices: ({ settings }) => [
    `Switch account numbers off while you import, and choose the date format ${settings.quickbooksDates === "month_first" ? "MM/DD/YYYY" : "DD/MM/YYYY"}. Use clearing accounts in place of receivables and payables, whose lines would need a customer.`,
  ],
  write(journals, { settings, digits }) {
    const order = settings.quickbooksDates === "month_first" ? "$2/$3/$1" : "$3/$2/$1";
    const rows = journals.flatMap(({ number, title, day, pairs }) =>
      pairs.flatMap((pair) =>
        linesOf(pair).map(({ name, signed }) => [
          number,
          day.replace(/(\d+)-(\d+)-(\d+)/, order),
          name ?? "",
          signed > 0n ? toDecimal(signed, digits) : "",
          signed < 0n ? toDecimal(-signed, digits) : "",
          `${title}: ${pair.description}`,
        ]),
      ),
    );
    return Buffer.from(csvOf([HEADER, ...rows]));
  },
};
