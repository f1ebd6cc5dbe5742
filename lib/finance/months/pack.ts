// One download for an auditor: a closed month's reports, and all that they rest on.
import { createHash } from "node:crypto";
import { eq, sql } from "drizzle-orm";
import type { z } from "zod";
import { MODES } from "@/db/columns";
import type { ReportName, Reports } from "@/db/formats/month-reports";
import { closings } from "@/db/schema/months";
import { journalPackFiles } from "@/lib/finance/general-ledger/export";
import { journalRow, listJournal } from "@/lib/finance/reports/journal";
import type { Scope } from "@/lib/finance/reports/scope";
import { listWalletStatements, walletStatementRow } from "@/lib/finance/reports/wallet-balances";
import { onePage } from "@/lib/kernel/api/paging";
import { periodOf, type Period } from "@/lib/kernel/calendar/months";
import { readCompany } from "@/lib/kernel/company/read";
import type { Context } from "@/lib/kernel/context";
import { later } from "@/lib/kernel/durations";
import { exportName } from "@/lib/kernel/exports/addresses";
import { columnsOf } from "@/lib/kernel/exports/columns";
import { CSV_PAGE_ROWS, csvChunks, type CsvSource } from "@/lib/kernel/exports/csv";
import { safeName, zipReply, type ZipFile } from "@/lib/kernel/exports/zip";
import { Refusal } from "@/lib/kernel/refusal";
import { storedAuditCsv } from "@/lib/registers/audit/list";
import { readFile, requireFile } from "@/lib/registers/files/read";
import { approvalsCsv, closuresCsv } from "./pack-records";
import { reconciliationFiles } from "./reconciliations";
import { REPORT_ROWS } from "./reports";

type Closing = typeof closings.$inferSelect;

const csv = (name: string, row: z.ZodObject, readPage: CsvSource<unknown>["readPage"]): ZipFile => ({
  name: `${name}.csv`,
  content: csvChunks({ columns: columnsOf(row), readPage }),
});

/** The auditor gets this file and no manual. */
const GUIDE = `sign-off.txt            Who closed the month, when, and what was waived.
reports/
  trial-balance         Each account at the month's end. Debits equal credits in each currency.
  provider-balances     Opening + payments - refunds - disputes - fees - payouts + conversions + other = closing,
                        beside the provider's own figure.
  wallet-roll-forward   Opening + top-ups + credits - usage - charges - refunds = closing, beside the sum of the
                        wallets, which wallet-statements lists one by one.
  cash                  What was at each provider, in transit and at each bank account at the month's end.
  payouts               Each payout of the month, with the day and the account on which the bank showed it.
  bank-loose-ends       Bank lines that were neither matched nor set aside, and days without a statement.
  daily-journal         The month by day, movement and account, under the general ledger's codes.
  journal               Every transfer of the month. All the figures above are sums of transfers.
  from-earlier-months   The transfers in the journal that arrived after their own month was closed.
general-ledger/         The month in the home currency, as the general ledger imports it, and by day with each line's
                        rate. A later edition replaces an earlier one. These files have no control totals.
reconciliations/        Each comparison with a provider's records: its report, gaps, statement and evidence.
bank-statements/        The bank's own files for the month.
closed-exceptions.csv   What went wrong and how it was closed, from the month's first day until the close.
approvals.csv           Money that moved on a person's word, and who approved it, over the same span.
audit-log.csv           Every action of a person or a key, over the same span.
evidence/               The files that these name by id.
test-money/             Reports on test money, if there is any. It is in no figure above.
SHA256SUMS              Check it with: sha256sum -c SHA256SUMS

Each other CSV file ends in control totals. Times are in UTC, and days in the time zone of the sign-off.
`;

function signOffText({ month, firstDay, lastDay, timeZone }: Period, closing: Closing): string {
  const { signedAs, by, note, waived } = closing.signOff;
  return [
    `Month end ${month}: ${firstDay} to ${lastDay}, in ${timeZone}`,
    `Signed off by ${signedAs}, signed in as ${by.email}, at ${closing.closedAt.toISOString()}`,
    ...(note ? [`Note: ${note}`] : []),
    waived.length > 0 ? "Closed in spite of:" : "Nothing blocked the close.",
    ...waived.map(({ text }) => `- ${text}`),
    "",
  ].join("\n");
}

async function* booksFiles(
  ctx: Context,
  scope: Scope,
  reports: Partial<Reports>,
  closing: Closing,
): AsyncGenerator<ZipFile> {
  const { mode, firstDay: first, lastDay: last } = scope;
  for (const name of Object.keys(REPORT_ROWS) as ReportName[]) {
    const rows = reports[name];
    if (rows)
      yield csv(`reports/${exportName([name])}`, REPORT_ROWS[name], () => Promise.resolve(onePage<unknown>(rows)));
  }
  const limit = CSV_PAGE_ROWS;
  yield csv("reports/wallet-statements", walletStatementRow, (cursor) =>
    listWalletStatements(ctx, scope, { cursor, limit }),
  );
  for (const [name, late] of [
    ["journal", false],
    ["from-earlier-months", true],
  ] as const)
    yield csv(`reports/${name}`, journalRow, (cursor) => listJournal(ctx, { mode, first, last, late, cursor, limit }));
  yield* reconciliationFiles(ctx, closing.reconciliations, scope);
}

async function* bankFiles(ctx: Context, { firstDay, lastDay }: Period, { closedAt }: Closing): AsyncGenerator<ZipFile> {
  const rows = await ctx.db.execute<{ id: string }>(sql`
    select distinct file_id as id from bank_statements join bank_periods on statement_id = bank_statements.id
    where first_day <= ${lastDay} and last_day >= ${firstDay} and created_at <= ${closedAt} order by 1`);
  for (const { id } of rows)
    yield { name: `bank-statements/${id} ${safeName((await requireFile(ctx, id)).name)}`, content: readFile(ctx, id) };
}

async function* packFiles(ctx: Context, period: Period, closing: Closing): AsyncGenerator<ZipFile> {
  const fileIds = new Set<string>();
  yield { name: "README.txt", content: [GUIDE] };
  yield { name: "sign-off.txt", content: [signOffText(period, closing)] };
  for (const mode of MODES) {
    const reports = closing.reports[mode];
    if (mode === "test" && reports.trialBalance.length === 0) continue;
    for (const { fileId } of reports.providerBalances) if (fileId) fileIds.add(fileId);
    for await (const file of booksFiles(ctx, { ...period, mode }, reports, closing))
      yield mode === "live" ? file : { ...file, name: `test-money/${file.name}` };
  }
  yield* journalPackFiles(ctx, period.month);
  yield* bankFiles(ctx, period, closing);
  const span = { month: period.month, from: period.from, to: later(closing.closedAt, 1) };
  yield { name: "closed-exceptions.csv", content: csvChunks(closuresCsv(ctx, span, fileIds)) };
  yield { name: "approvals.csv", content: csvChunks(approvalsCsv(ctx, span, fileIds)) };
  yield { name: "audit-log.csv", content: csvChunks(storedAuditCsv(ctx, span)) };
  for (const id of fileIds)
    yield { name: `evidence/${id} ${safeName((await requireFile(ctx, id)).name)}`, content: readFile(ctx, id) };
}

/** Passes the files on, and adds a list that `sha256sum -c` reads. */
async function* withChecksums(files: AsyncIterable<ZipFile>): AsyncGenerator<ZipFile> {
  const lines: string[] = [];
  async function* hashed({ name, content }: ZipFile) {
    const hash = createHash("sha256");
    for await (const piece of content) {
      hash.update(piece);
      yield piece;
    }
    lines.push(`${hash.digest("hex")}  ${name}\n`);
  }
  for await (const file of files) yield { name: file.name, content: hashed(file) };
  yield { name: "SHA256SUMS", content: lines };
}

export async function packReply(ctx: Context, month: string) {
  const [closing] = await ctx.db.select().from(closings).where(eq(closings.month, month));
  if (!closing) throw new Refusal(409, `${month} has no pack, since it has not been signed off.`);
  const period = periodOf(month, (await readCompany(ctx)).timeZone);
  return zipReply(`month-end-${month}`, withChecksums(packFiles(ctx, period, closing)), closing.closedAt);
}
