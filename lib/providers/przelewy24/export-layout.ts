// The panel's monthly export. Its columns are known only second-hand, so a row that is not plainly a payment reaches a person.
import { toDecimal, toMicros } from "@/db/micros";
import type { StatusMeaning } from "@/db/formats/words";
import { plainWord } from "@/lib/kernel/tables/sheet";
import { excessOver, isZero, unsigned, type Field, type Layout, type StatementCells } from "../contract/layout";

const STATUSES: Record<string, StatusMeaning> = { wykonane: "paid", nowa: "pending", odrzucona: "failed" };

function amountIn(cells: StatementCells, field: Field, inGrosze: boolean): string | undefined {
  const amount = cells.optionalAmount(field);
  if (amount === undefined || !inGrosze) return amount;
  if (/\.\d*[1-9]/.test(amount))
    cells.fail(field, "has decimals, but the source's settings say that exports are in grosze");
  return toDecimal(toMicros(amount) / 100n);
}

/** It is a whole number, which a spreadsheet may have written with groups of thousands or with decimals. */
function orderIdIn(cells: StatementCells): string {
  const id = cells.optionalId("id").normalize("NFKC");
  const whole = /^(\d+|\d{1,3}(?:[ .,]\d{3})+)(?:[.,]00?)?$/.exec(id)?.[1];
  return whole?.replace(/\D/g, "") ?? id;
}

export const przelewy24ExportLayout: Layout = {
  title: "Przelewy24 monthly export",
  headers: {
    id: ["Id transakcji"],
    reference: ["Id sesji"],
    batch: ["Id wypłaty"],
    date: ["Data i czas wpłaty"],
    currency: ["Waluta"],
    amount: ["Kwota"],
    fee: ["Prowizja"],
    net: ["Kwota bez prowizji"],
    status: ["Status"],
  },
  required: ["id", "reference", "date", "currency", "amount", "status"],

  cannotCheck: () => ["Refunds and payouts: how the export writes them is not documented, so such a row is a gap."],

  read(cells, { settings }) {
    const inGrosze = settings.exportInGrosze === true;
    const amount = amountIn(cells, "amount", inGrosze) ?? cells.fail("amount", "needs an amount");
    const [fee, net] = [amountIn(cells, "fee", inGrosze), amountIn(cells, "net", inGrosze)];
    const signed = { amount, currency: cells.currency("currency") };
    const externalId = orderIdIn(cells);
    const stop = (fault: string) => cells.stopped(signed, externalId, fault);
    if (!/^\d+$/.test(externalId)) return stop(`Its Id transakcji, "${cells.word("id")}", is not a number.`);
    if (amount.startsWith("-")) return stop("It is not a payment. Look it up in Przelewy24's panel.");
    const showsDecimals = cells.numbers.mark !== undefined || [amount, fee, net].some((one) => one?.includes("."));
    if (!inGrosze && !showsDecimals)
      return stop(
        "Its amounts have no decimals, so they may be grosze. If they are, say so in the source's settings; if not, name the file's decimal mark.",
      );
    const word = plainWord(cells.text("status"));
    const meaning = (Object.hasOwn(STATUSES, word) ? STATUSES[word] : undefined) ?? cells.status("status");
    const status = meaning === "refunded" ? "paid" : meaning;
    // A commission that is invoiced apart leaves the net equal to the amount, and takes nothing from the balance.
    const withheld = status === "paid" && fee && !isZero(fee) && net !== undefined && excessOver(net, amount) !== 0n;
    if (withheld && excessOver(net, amount, unsigned(fee)) !== 0n)
      return stop(`Its net, ${net}, is not its amount, ${amount}, less its commission, ${fee}.`);
    return {
      line: cells.row.line,
      kind: "payment",
      externalId,
      status,
      ...signed,
      fee: withheld ? unsigned(fee) : undefined,
      reference: cells.optionalId("reference") || undefined,
      // The API writes 0 for a payment that has not been paid out.
      batch: cells.optionalId("batch").replace(/^0$/, "") || undefined,
      when: cells.when(),
    };
  },
};
