import { z } from "zod";
import { TRANSFER_KINDS } from "../ledger-words";
import { BUCKETS, GAP_KINDS, REASONS } from "./words";

export const progressView = z.object({
  step: z.enum(["reading", "comparing", "recording", "undoing"]),
  done: z.number(),
  of: z.number().nullable().describe("Null while the whole is not known, as in a pull. A CSV file is read in percent."),
});
export type Progress = z.infer<typeof progressView>;

/** What official records would book, summed by kind and currency. */
export const sumFormat = z.object({ kind: z.enum(TRANSFER_KINDS), currency: z.string(), amount: z.string() });
export type Sum = z.infer<typeof sumFormat>;

const sideTotal = z.object({
  count: z.int(),
  paid: z.string(),
  refunded: z.string(),
  disputed: z.string().optional(),
  net: z.string(),
});

const rowSums = z.array(z.object({ currency: z.string(), amount: z.string() }));

export const bucketView = z.object({
  id: z.int().describe("Selects its rows."),
  bucket: z.enum(BUCKETS),
  rule: z.string().nullable().describe("Why these rows were set aside, or could not be placed."),
  count: z.int(),
  sums: rowSums.describe("Gross, and positive where money entered the provider's balance."),
});
export type BucketView = z.infer<typeof bucketView>;

export const summaryView = z.object({
  layout: z.string().nullable().describe("How a file was read."),
  records: z.int().describe("Official records or rows that were read."),
  agreed: z.int().describe("Payments on which both sides agree."),
  outside: z.int().describe("Rows of a file that lie outside the range, and were not compared."),
  gaps: z.int(),
  listsNoPayments: z
    .literal(true)
    .optional()
    .describe("As a file of payouts, or a pull of known payments only. Its days do not count as checked."),
  totals: z.array(
    z.object({
      currency: z.string(),
      official: sideTotal.describe(
        "Paid payments. Refunds and disputes count only where the official side states them.",
      ),
      ours: sideTotal,
      difference: z.string().describe("The official net less ours."),
      explained: z.array(z.object({ reason: z.enum(REASONS), count: z.int(), amount: z.string() })),
    }),
  ),
  booked: z
    .object({
      count: z.int(),
      sums: z.array(sumFormat),
    })
    .describe("Fees, payouts, conversions and history, which are booked without being gaps."),
  rows: z
    .object({
      count: z.int(),
      sums: rowSums,
      buckets: z.array(bucketView).describe("Each row is in one. Together they equal `count` and `sums`."),
    })
    .optional()
    .describe("Where a file's rows ended. Absent for a pull, and for a file that release 0.1.0 read."),
  unknownTypes: z
    .array(z.string())
    .optional()
    .describe("The file's words for types of row that a mapping must explain."),
  notes: z.array(z.string()),
  cannotCheck: z.array(z.string()),
});
export type Summary = z.infer<typeof summaryView>;

const paidTotal = z.object({ count: z.int(), paid: z.string() });

export const disagreementView = z.object({
  compared: z.int().describe("Payments on either side."),
  gaps: z.int().describe("The new gaps that it would raise, estimated from a sample, as are the counts by kind."),
  kinds: z.array(z.object({ kind: z.enum(GAP_KINDS), count: z.int() })),
  totals: z
    .array(z.object({ currency: z.string(), official: paidTotal, ours: paidTotal }))
    .describe("The paid payments on each side, all counted."),
  examples: z.array(z.object({ externalId: z.string(), lines: z.array(z.int()), cause: z.string() })),
  likelyCause: z.string(),
  digest: z.string().describe("Names these findings, for the confirmation."),
});
export type Disagreement = z.infer<typeof disagreementView>;

/** Both forms of the report, kept as text so that no later release changes a byte of them. */
export const reportFormat = z.object({
  text: z.string(),
  json: z.string(),
});
export type Report = z.infer<typeof reportFormat>;
