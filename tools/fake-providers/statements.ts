// The files that finance downloads from providers whose records have no API.
import Papa from "papaparse";
import type { SettlementRow } from "@/lib/oversight/samples/official";
import { fromHundredths } from "@/lib/oversight/samples/plot";

const ifPositive = (amount: number) => (amount > 0 ? fromHundredths(amount) : "");

/** Adyen's settlement details report. */
export const adyenReport = (rows: SettlementRow[], batch: number): string =>
  Papa.unparse(
    rows.map(({ type, id, partId, reference, at, currency, gross, fee }) => ({
      "Psp Reference": id,
      "Merchant Reference": reference,
      "Creation Date": at.toISOString().slice(0, 19).replace("T", " "),
      TimeZone: "UTC",
      Type: type,
      "Modification Reference": partId,
      "Gross Currency": id && currency,
      "Gross Debit (GC)": id && ifPositive(-gross),
      "Gross Credit (GC)": id && ifPositive(gross),
      "Net Currency": currency,
      "Net Debit (NC)": ifPositive(fee - gross),
      "Net Credit (NC)": ifPositive(gross - fee),
      "Commission (NC)": ifPositive(fee),
      "Batch Number": batch,
    })),
  );

/** One row for each payment, under the headers that need no mapping. */
export const plainStatement = (rows: SettlementRow[]): string =>
  Papa.unparse(
    rows.map(({ type, id, reference, at, currency, gross, fee }) => ({
      id,
      date: at.toISOString(),
      status: type,
      amount: fromHundredths(gross),
      fee: fromHundredths(fee),
      currency,
      reference,
    })),
  );
