import { z } from "zod";
import { MODES } from "../columns";
import { ACCOUNTS, TRANSFER_KINDS } from "../ledger-words";

/** What a transfer does, or would do. */
export const postingView = z.object({
  mode: z.enum(MODES),
  kind: z.enum(TRANSFER_KINDS),
  reversal: z.boolean(),
  debit: z.enum(ACCOUNTS),
  credit: z.enum(ACCOUNTS),
  amount: z.string(),
  currency: z.string(),
  effectiveAt: z.date(),
});

/** JSON has no dates, so reading stored postings turns the text back into one. */
export const storedPostings = z.array(postingView.extend({ effectiveAt: z.coerce.date() }));
