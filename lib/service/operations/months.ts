import { z } from "zod";
import { closeMonth, closeRequest } from "@/lib/finance/months/close";
import { packReply } from "@/lib/finance/months/pack";
import { pullFigures, statedFigure, stateFigure } from "@/lib/finance/months/provider-figures";
import { listMonths, monthDetail, monthView, readMonth } from "@/lib/finance/months/read";
import { readReport, REPORT_ROWS, scopeOf } from "@/lib/finance/months/reports";
import { booksMode } from "@/lib/finance/reports/scope";
import { listWalletStatements, walletStatementRow } from "@/lib/finance/reports/wallet-balances";
import { month, sourceSlug } from "@/lib/kernel/api/fields";
import { onePage, pageOf, paging } from "@/lib/kernel/api/paging";
import { transaction } from "@/lib/kernel/context";
import { csvOutput } from "@/lib/kernel/exports/csv";
import { Refusal } from "@/lib/kernel/refusal";
import { ApiFailure } from "@/lib/providers/contract/records";
import { recordAudit } from "@/lib/registers/audit/record";
import { findSource } from "@/lib/registers/sources/find";
import { action, operation } from "./operation";

const tags = ["Month end"];
const route = (method: "GET" | "POST", path: string, summary: string) =>
  ({ method, path: `/months${path}`, summary, tags }) as const;
const reading = (path: string, summary: string) => operation("read", route("GET", path, summary));
const byMonth = z.object({ month });
const reportInput = byMonth.extend({ mode: booksMode });

const list = reading("", "List the months, newest first")
  .input(z.object({}))
  .output(pageOf(monthView))
  .handler(async ({ context }) => onePage(await listMonths(context.ctx)));

const get = reading("/{month}", "Read a month: its sign-off, or what blocks its close")
  .input(byMonth)
  .output(monthDetail)
  .handler(({ context, input }) => readMonth(context.ctx, input.month));

const trialBalance = reading("/{month}/trial-balance", "List each account's balance at a month's end")
  .input(reportInput)
  .output(pageOf(REPORT_ROWS.trialBalance))
  .handler(async ({ context, input }) => onePage(await readReport(context.ctx, "trialBalance", input)));

const providerBalances = reading(
  "/{month}/provider-balances",
  "List each source's balance, rolled forward over a month",
)
  .input(reportInput)
  .output(pageOf(REPORT_ROWS.providerBalances))
  .handler(async ({ context, input }) => onePage(await readReport(context.ctx, "providerBalances", input)));

const walletRollForward = reading(
  "/{month}/wallet-roll-forward",
  "List the wallets' total, rolled forward over a month",
)
  .input(reportInput)
  .output(pageOf(REPORT_ROWS.walletRollForward))
  .handler(async ({ context, input }) => onePage(await readReport(context.ctx, "walletRollForward", input)));

const dailyJournal = reading("/{month}/daily-journal", "List a month's journal, summarised by day under account codes")
  .input(reportInput)
  .output(pageOf(REPORT_ROWS.dailyJournal))
  .handler(async ({ context, input }) => onePage(await readReport(context.ctx, "dailyJournal", input)));

const cash = reading("/{month}/cash", "List what was at each provider, in transit and at each bank at a month's end")
  .input(reportInput)
  .output(pageOf(REPORT_ROWS.cash))
  .handler(async ({ context, input }) => onePage(await readReport(context.ctx, "cash", input)));

const payouts = reading("/{month}/payouts", "List a month's payouts, each with its arrival at the bank")
  .input(reportInput)
  .output(pageOf(REPORT_ROWS.payouts))
  .handler(async ({ context, input }) => onePage(await readReport(context.ctx, "payouts", input)));

const bankLooseEnds = reading("/{month}/bank-loose-ends", "List a month's unmatched lines and days without a statement")
  .input(reportInput)
  .output(pageOf(REPORT_ROWS.bankLooseEnds))
  .handler(async ({ context, input }) => onePage(await readReport(context.ctx, "bankLooseEnds", input)));

const walletStatements = reading(
  "/{month}/wallet-statements",
  "List each wallet's opening and closing balance in a month",
)
  .input(
    reportInput.extend({ q: z.string().trim().max(255).optional().describe("The start of a reference."), ...paging }),
  )
  .output(pageOf(walletStatementRow))
  .handler(async ({ context: { ctx }, input }) => listWalletStatements(ctx, await scopeOf(ctx, input), input));

const stateBalance = action("finance", {
  ...route("POST", "/{month}/provider-balances", "State a provider's own balance at a month's end, from its statement"),
  audited: Object.keys(statedFigure.shape),
})
  .input(statedFigure)
  .output(byMonth)
  .handler(async ({ context, input }) => {
    await stateFigure(context.ctx, input);
    return input;
  });

const pullBalance = operation(
  "finance",
  route("POST", "/{month}/provider-balances/pull", "Pull a provider's own balance at a month's end from its API"),
)
  .input(byMonth.extend({ source: sourceSlug }))
  .output(byMonth)
  .handler(async ({ context: { ctx, actor }, input, signal }) => {
    await pullFigures(ctx, await findSource(ctx, input.source), input.month, signal).catch((error: unknown) => {
      throw error instanceof ApiFailure ? new Refusal(502, error.message) : error;
    });
    await recordAudit(ctx, actor, { action: "months.pullBalance", subject: input.month, details: input });
    return input;
  });

const close = operation("finance", route("POST", "/{month}/close", "Sign off a month and lock it for good"))
  .input(closeRequest)
  .output(monthDetail)
  .handler(({ context: { ctx, actor }, input }) =>
    transaction(ctx, async (tx) => {
      await closeMonth(tx, actor, input);
      return readMonth(tx, input.month);
    }),
  );

const pack = operation("read_finance", {
  ...route("GET", "/{month}/pack", "Download a closed month's reports, reconciliations, evidence and audit log"),
  outputStructure: "detailed",
  spec: (spec) => ({ ...spec, responses: { 200: { description: "A zip file.", content: { "application/zip": {} } } } }),
})
  .input(byMonth)
  .output(csvOutput)
  .handler(async ({ context: { ctx, actor }, input }) => {
    const reply = await packReply(ctx, input.month);
    await recordAudit(ctx, actor, { action: "months.pack", subject: input.month });
    return reply;
  });

export const monthOperations = {
  months: {
    list,
    get,
    trialBalance,
    providerBalances,
    walletRollForward,
    dailyJournal,
    cash,
    payouts,
    bankLooseEnds,
    walletStatements,
    stateBalance,
    pullBalance,
    close,
    pack,
  },
};
