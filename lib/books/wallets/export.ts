import type { z } from "zod";
import type { Context } from "@/lib/kernel/context";
import { CSV_PAGE_ROWS, type CsvSource } from "@/lib/kernel/exports/csv";
import { entryFilter, listEntries, readStatement } from "./statement";
import type { entryView } from "./view";

export const exportFilter = entryFilter.omit({ cursor: true, limit: true, order: true });

export const entriesCsv = (
  ctx: Context,
  filter: z.infer<typeof exportFilter>,
): CsvSource<z.infer<typeof entryView>> => {
  let through: number | undefined;
  return {
    columns: [
      { header: "Entry", number: ({ sequence }) => sequence },
      { header: "Time", instant: ({ at }) => at },
      { header: "Kind", text: ({ kind }) => kind },
      { header: "Currency", text: ({ currency }) => currency },
      { header: "Amount", money: (entry) => entry },
      // Without a currency a column gets no control total, which a running figure must not have.
      { header: "Balance", money: ({ balance }) => ({ amount: balance, currency: null }) },
      { header: "Held", money: ({ held }) => ({ amount: held, currency: null }) },
      { header: "Crossed the floor", text: ({ crossedFloor }) => (crossedFloor ? "yes" : "") },
      { header: "Reason", text: ({ reason }) => reason },
      { header: "Usage reference", text: ({ usageReference }) => usageReference },
      { header: "Idempotency key", text: ({ idempotencyKey }) => idempotencyKey },
      { header: "Top-up", text: ({ topUpKey }) => topUpKey },
    ],
    async readPage(cursor) {
      const page = await listEntries(ctx, { ...filter, order: "oldest", cursor, limit: CSV_PAGE_ROWS });
      through = page.data.at(-1)?.sequence ?? through;
      return page;
    },
    async readClosingLines() {
      // Only an unbroken run of entries leads from one balance to the other.
      if (filter.q || filter.only) return [];
      const { currency, openingBalance, closingBalance } = await readStatement(ctx, { ...filter, through });
      return [`Opening balance ${openingBalance} ${currency}`, `Closing balance ${closingBalance} ${currency}`];
    },
  };
};
