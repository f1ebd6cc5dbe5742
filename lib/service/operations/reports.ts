import { z } from "zod";
import { trialBalanceRow } from "@/db/formats/month-reports";
import { recordedMovement, recordProposal } from "@/lib/finance/manual-entries/record";
import { accountFields } from "@/lib/finance/reports/account-fields";
import { accountFilter, accountTotal, readAccountTotals } from "@/lib/finance/reports/account-totals";
import { accountView, codeChange, listAccounts, setCode } from "@/lib/finance/reports/accounts";
import { ageingRow, readAgeing, readTimeToClose, timeToCloseRow } from "@/lib/finance/reports/exception-ageing";
import { journalFilter, journalRow, listJournal, readTransfer } from "@/lib/finance/reports/journal";
import { booksMode } from "@/lib/finance/reports/scope";
import { originView, readOrigin } from "@/lib/finance/reports/transfer-origin";
import { readTrialBalance } from "@/lib/finance/reports/trial-balance";
import { asOpened, byId, day } from "@/lib/kernel/api/fields";
import { onePage, pageOf, paging } from "@/lib/kernel/api/paging";
import { dayOf } from "@/lib/kernel/calendar/days";
import { readCompany } from "@/lib/kernel/company/read";
import { proposalFields, proposalOutcome, propose } from "@/lib/registers/proposals/propose";
import { action, edit, operation } from "./operation";

const tags = ["Ledger"];
const reading = (path: `/${string}`, summary: string) => operation("read", { method: "GET", path, summary, tags });

const accounts = reading("/ledger/accounts", "List the accounts, and where each is in the general ledger")
  .input(z.object({}))
  .output(pageOf(accountView))
  .handler(async ({ context }) => onePage(await listAccounts(context.ctx)));

const setCodes = edit("finance", {
  method: "PATCH",
  path: "/ledger/accounts",
  summary: "Set accounts' codes, names and tax codes; closed months keep the ones that they had",
  tags,
  audited: ["codes"],
  current: async (tx) => accountFields(await listAccounts(tx)),
})
  .input(z.object({ codes: z.array(codeChange).max(1000), ...asOpened }))
  .output(pageOf(accountView))
  .handler(async ({ context: { ctx }, input }) => {
    for (const change of input.codes) await setCode(ctx, change);
    return onePage(await listAccounts(ctx));
  });

const trialBalance = reading("/ledger/trial-balance", "List each account's balance at the end of a day")
  .input(z.object({ asOf: day.optional().describe("In the company's time zone; today if absent."), mode: booksMode }))
  .output(pageOf(trialBalanceRow))
  .handler(async ({ context: { ctx }, input }) => {
    const asOf = input.asOf ?? dayOf(ctx.now(), (await readCompany(ctx)).timeZone);
    return onePage(await readTrialBalance(ctx, asOf, input.mode));
  });

const journal = reading("/ledger/transfers", "List the journal, newest first")
  .input(journalFilter.extend(paging))
  .output(pageOf(journalRow))
  .handler(({ context, input }) => listJournal(context.ctx, input));

const accountTotals = reading("/ledger/account-totals", "Add up an account's transfers under the journal's filters")
  .input(accountFilter)
  .output(z.object({ totals: z.array(accountTotal) }))
  .handler(async ({ context, input }) => ({ totals: await readAccountTotals(context.ctx, input) }));

const transfer = reading("/ledger/transfers/{id}", "Read a transfer, with what it rests on")
  .input(byId)
  .output(journalRow.extend(originView.shape))
  .handler(async ({ context: { ctx }, input }) => {
    const row = await readTransfer(ctx, input.id);
    return { ...row, ...(await readOrigin(ctx, row)) };
  });

const record = action("finance", {
  method: "POST",
  path: "/ledger/transfers",
  summary: "Propose a payout, an account fee or an opening balance that the provider does not report",
  tags,
  audited: Object.keys(recordedMovement.shape),
})
  .input(recordedMovement.extend(proposalFields))
  .output(proposalOutcome)
  .handler(({ context: { ctx, actor }, input }) =>
    propose(ctx, actor, recordProposal, recordedMovement.parse(input), input),
  );

const ageing = reading("/exception-ageing", "List open exceptions by owner, age and currency")
  .input(z.object({}))
  .output(pageOf(ageingRow))
  .handler(async ({ context }) => onePage(await readAgeing(context.ctx)));

const timeToClose = reading("/exception-closing-times", "List how long exceptions took to close, by day")
  .input(z.object({ days: z.int().min(1).max(366).default(30) }))
  .output(pageOf(timeToCloseRow))
  .handler(async ({ context, input }) => onePage(await readTimeToClose(context.ctx, input.days)));

export const reportOperations = {
  ledger: { accounts, setCodes, trialBalance, journal, accountTotals, transfer, record },
  reports: { ageing, timeToClose },
};
