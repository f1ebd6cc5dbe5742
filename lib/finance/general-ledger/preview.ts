// What a month's file would hold, and what stands in its way.
import { isDeepStrictEqual } from "node:util";
import { and, desc, eq } from "drizzle-orm";
import { z } from "zod";
import { GROUPINGS, JOURNAL_ACCOUNTS, JOURNAL_FORMATS, JOURNAL_MOVEMENTS } from "@/db/formats/journal-words";
import type { Valuation } from "@/db/formats/general-ledger";
import { toDecimal, toMicros, type Micros } from "@/db/micros";
import { journalEditions, journalExports } from "@/db/schema/general-ledger";
import { users } from "@/db/schema/people";
import { month, person } from "@/lib/kernel/api/fields";
import { olderThan, paging, toPage } from "@/lib/kernel/api/paging";
import { readCompany } from "@/lib/kernel/company/read";
import type { Context } from "@/lib/kernel/context";
import { findEdition, isClosed, spellMissing, valueThrough, whyNoJournal } from "./editions";
import { findCorrected } from "./export";
import { plainLines } from "./formats/plain";
import { accountGap, layOut, type FileRequest, type Subject } from "./lay-out";
import { missingRate } from "./rates/rate-book";
import { NO_HOME_CURRENCY, readPresentation } from "./settings";

const MAX_LINES_SHOWN = 400;
const PERSON = { id: users.id, email: users.email, name: users.name };
const text = z.string().nullable();

const lineView = z.object({
  journal: z.string(),
  day: z.string(),
  title: z.string(),
  account: z.enum(JOURNAL_ACCOUNTS),
  code: text,
  name: text,
  taxCode: text,
  debit: text,
  credit: text,
  description: z.string(),
  movement: z.enum(JOURNAL_MOVEMENTS),
  source: text,
  originalAmount: text,
  originalCurrency: z.string(),
  rate: text.describe("What one unit of the original currency is worth at home."),
  rateOrigin: text,
});

export const previewView = z.object({
  state: z.enum(["draft", "unfixed", "fixed"]).describe("`unfixed` is closed, and is fixed by its first download."),
  edition: z.int().nullable(),
  editions: z.array(z.object({ number: z.int(), fixedAt: z.date(), fixedBy: person, reason: z.string() })),
  isOutdated: z.boolean().describe("The accounts or the files' settings have changed since this edition was fixed."),
  currency: text,
  obstacle: text.describe("Why the month cannot be valued. There are then no lines."),
  missingRates: z.array(missingRate),
  gaps: z.array(accountGap).describe("What has no account that this format can use."),
  faults: z.array(z.string()).describe("What else its ledger would refuse."),
  notices: z.array(z.string()),
  files: z.int(),
  journals: z.int(),
  lineCount: z.int(),
  lines: z.array(lineView).describe(`The first ${MAX_LINES_SHOWN}.`),
  remainders: z
    .array(z.object({ account: z.enum(JOURNAL_ACCOUNTS), remainder: z.string() }))
    .describe("The fraction of a cent that each account carries into the next month. A debit is positive."),
});
type Preview = z.infer<typeof previewView>;

function remaindersOf({ totals }: Valuation): Preview["remainders"] {
  return JOURNAL_ACCOUNTS.flatMap((account) => {
    let left: Micros = 0n;
    for (const { debit, credit, exact, posted } of totals)
      left += (toMicros(exact) - toMicros(posted)) * BigInt(Number(debit === account) - Number(credit === account));
    return left === 0n ? [] : { account, remainder: toDecimal(left) };
  });
}

function listEditions(ctx: Context, month: string) {
  const { number, fixedAt, fixedBy, reason } = journalEditions;
  return ctx.db
    .select({ number, fixedAt, reason, fixedBy: PERSON })
    .from(journalEditions)
    .innerJoin(users, eq(users.id, fixedBy))
    .where(eq(journalEditions.month, month))
    .orderBy(desc(number));
}

const NO_LINES = { gaps: [], faults: [], notices: [], files: 0, journals: 0, lineCount: 0, lines: [], remainders: [] };

export async function previewJournal(ctx: Context, request: FileRequest): Promise<Preview> {
  const { month, by } = request;
  const [edition, presentation] = [await findEdition(ctx, month, request.edition), await readPresentation(ctx)];
  const currency = edition?.valuation.currency ?? (await readCompany(ctx)).homeCurrency;
  const standing = {
    ...NO_LINES,
    state: edition ? "fixed" : (await isClosed(ctx, month)) ? "unfixed" : "draft",
    edition: edition?.number ?? null,
    editions: await listEditions(ctx, month),
    isOutdated: edition !== undefined && !isDeepStrictEqual(edition.presentation, presentation),
    currency,
    obstacle: (await whyNoJournal(ctx, month)) ?? (currency ? null : NO_HOME_CURRENCY),
    missingRates: [],
  } satisfies Preview;
  if (standing.obstacle || !currency) return standing;

  const corrected = await findCorrected(ctx, request, edition);
  const { valuation, missing } = edition
    ? { valuation: edition.valuation, missing: [] }
    : await valueThrough(ctx, month, currency, by === "payout" ? "last" : "none");
  const number = standing.state === "draft" ? null : 1;
  const subject: Subject = edition ?? { month, valuation, presentation, number, fixedAt: ctx.now() };
  const { format, facts, journals, files, gaps, faults } = layOut(subject, request, corrected);
  if (missing.length > 0) return { ...standing, gaps, obstacle: spellMissing(missing), missingRates: missing };
  const lines = journals.flatMap((journal) => plainLines(journal, facts));
  return {
    ...standing,
    gaps,
    faults,
    files,
    notices: format.notices(facts),
    journals: journals.length,
    lineCount: lines.length,
    lines: lines.slice(0, MAX_LINES_SHOWN),
    remainders: remaindersOf(valuation),
  };
}

export const exportView = z.object({
  id: z.string(),
  at: z.date(),
  by: person,
  month: z.string(),
  edition: z.int().nullable().describe("Null for a draft."),
  format: z.enum(JOURNAL_FORMATS),
  summedBy: z.enum(GROUPINGS),
  name: z.string(),
  sha256: z.string(),
});

export const exportQuery = z.object({ month: month.optional(), ...paging });

export async function listExports(ctx: Context, { month, cursor, limit }: z.infer<typeof exportQuery>) {
  const rows = await ctx.db
    .select({ made: journalExports, by: PERSON })
    .from(journalExports)
    .innerJoin(users, eq(users.id, journalExports.userId))
    .where(and(month ? eq(journalExports.month, month) : undefined, olderThan(journalExports.id, cursor)))
    .orderBy(desc(journalExports.id))
    .limit(limit + 1);
  return toPage(
    rows.map(({ made, by }) => ({ ...made, by })),
    limit,
    ({ id }) => id,
  );
}
