// The files that finance downloads from providers whose records have no API.
import Papa from "papaparse";
import type { SettlementRow } from "@/lib/providers/sampling/official";
import { fromHundredths } from "@/lib/providers/sampling/plot";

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

/** Sums of hundredths, by currency. */
export function balanceOf(moves: { currency: string; amount: number }[]): Record<string, string> {
  const sums = new Map<string, number>();
  for (const { currency, amount } of moves) sums.set(currency, (sums.get(currency) ?? 0) + amount);
  return Object.fromEntries([...sums].map(([currency, sum]) => [currency, fromHundredths(sum)]));
}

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
