// Xero's import of manual journals. Rows with the same narration and date are one journal.
import { toDecimal } from "@/db/micros";
import { csvOf, formulaFaults, linesOf, type Format } from "./format";

const HEADER = [
  ...["*Narration", "*Date", "Description", "*AccountCode", "*TaxRate", "*Amount"],
  ...["TrackingName1", "TrackingOption1", "TrackingName2", "TrackingOption2"],
];
const MAX_LINES = 300;
const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");

/** With the month's name, every edition of Xero reads it the same way. */
const dateOf = (day: string) => `${day.slice(8)} ${MONTHS[Number(day.slice(5, 7)) - 1]} ${day.slice(0, 4)}`;

export const xero: Format = {
  title: "Xero",
  maxPairs: Math.floor((MAX_LINES - 1) / 2),
  needs: ["code"],
  standIn: (_, number) => ({ code: `QUIT-${number}` }),
  fileName: (stem) => `xero-${stem}.csv`,
  faultsOf: (pair, { settings }) =>
    formulaFaults(linesOf(pair).flatMap(({ code, taxCode }) => [code, taxCode ?? settings.xeroTaxRate])),
  notices: () => ["Xero refuses journals on bank, receivable and payable accounts. Use clearing accounts for those."],
  write(journals, { settings, digits }) {
    const rows = journals.flatMap(({ number, title, day, pairs }) =>
      pairs.flatMap((pair) =>
        linesOf(pair).map(({ code, taxCode, signed }) => [
          `${number} ${title}`,
          dateOf(day),
          pair.description,
          code ?? "",
          taxCode ?? settings.xeroTaxRate,
          toDecimal(signed, digits),
          ...["", "", "", ""],
        ]),
      ),
    );
    return Buffer.from(csvOf([HEADER, ...rows]));
  },
};
