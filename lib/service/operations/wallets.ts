import { z } from "zod";
import { addCharge, chargeView, endCharge, listCharges } from "@/lib/books/wallets/charges";
import { createWallets } from "@/lib/books/wallets/create";
import { requestCredit } from "@/lib/books/wallets/credit";
import { editableSettings } from "@/lib/books/wallets/editable";
import { entriesCsv, exportFilter } from "@/lib/books/wallets/export";
import { giveTestBalance, switchTopUpsOn } from "@/lib/books/wallets/first-steps";
import { importProposal } from "@/lib/books/wallets/import";
import { importedFile, importFileInput, readImportFile } from "@/lib/books/wallets/import-file";
import {
  importedWallet,
  keyField,
  keyOf,
  moneyFields,
  MAX_IMPORTED,
  newCharge,
  newWallet,
  walletSettings,
} from "@/lib/books/wallets/inputs";
import { getWallet, listWallets, readWallet, walletFilter } from "@/lib/books/wallets/read";
import { changeSettings } from "@/lib/books/wallets/settings";
import {
  entryFilter,
  entryRange,
  historyView,
  listEntries,
  readHistory,
  readStatement,
  statementRange,
  statementView,
} from "@/lib/books/wallets/statement";
import { entryView, showEntry, walletView } from "@/lib/books/wallets/view";
import { resumeTopUps } from "@/lib/finance/charging/intervene";
import { asOpened, byId, id, positiveAmount, reason } from "@/lib/kernel/api/fields";
import { pageOf, paging } from "@/lib/kernel/api/paging";
import { transaction } from "@/lib/kernel/context";
import { csvOutput, csvReply, csvRoute } from "@/lib/kernel/exports/csv";
import { found } from "@/lib/kernel/refusal";
import { recordAudit } from "@/lib/registers/audit/record";
import { proposalFields, proposalOutcome, propose } from "@/lib/registers/proposals/propose";
import { action, edit, operation } from "./operation";
import { holdOperations, usageOperations } from "./wallet-usage";

const MAX_SWITCHED = 1000;
const SETTINGS = Object.keys(walletSettings.shape);

const read = (path: `/${string}`, summary: string) => operation("app_read", { method: "GET", path, summary });

const creditAnswer = z.object({
  id: z.string().nullable().describe("The entry's. Null while the credit waits for approval, and in a preview."),
  entry: entryView.nullable(),
  proposal: proposalOutcome.nullable(),
});

const wallets = {
  list: read("/wallets", "List wallets, those that need attention first")
    .input(walletFilter)
    .output(pageOf(walletView))
    .handler(({ context, input }) => listWallets(context.ctx, input)),

  get: read("/wallets/{id}", "Read a wallet")
    .input(byId)
    .output(walletView)
    .handler(({ context, input }) => getWallet(context.ctx, input.id)),

  create: action("app_write", {
    method: "POST",
    path: "/wallets",
    summary: "Create a wallet",
    audited: [...Object.keys(newWallet.shape), "testBalance"],
  })
    .input(newWallet.extend({ testBalance: positiveAmount.optional().describe("What a test wallet starts with.") }))
    .output(walletView)
    .handler(async ({ context: { ctx, actor }, input }) => {
      const wallet = found((await createWallets(ctx, actor, [input]))[0], "wallet");
      if (input.testBalance) await giveTestBalance(ctx, actor, wallet, input.testBalance);
      return getWallet(ctx, wallet.id);
    }),

  update: edit("app_write", {
    method: "PATCH",
    path: "/wallets/{id}",
    summary: "Change a wallet's top-ups and limits",
    audited: SETTINGS,
    current: async (tx, { id }) => editableSettings(await getWallet(tx, id)),
  })
    // Strict, since a misspelt setting would otherwise be answered as if it had been saved.
    .input(walletSettings.extend({ id, reason: reason.optional(), ...asOpened }).strict())
    .output(walletView)
    .handler(async ({ context: { ctx, actor }, input }) => {
      await changeSettings(ctx, actor, input.id, input);
      return getWallet(ctx, input.id);
    }),

  switchTopUpsOn: action("finance", {
    method: "POST",
    path: "/wallets/switch-top-ups-on",
    summary: "Switch top-ups on for many wallets",
    description: "Each that is at its floor is charged at once.",
  })
    .input(z.object({ ids: z.array(id).min(1).max(MAX_SWITCHED), reason }))
    .output(z.object({ changed: z.int(), withoutPaymentMethod: z.int() }))
    .handler(({ context, input }) => switchTopUpsOn(context.ctx, input.ids)),

  resume: action("triage", {
    method: "POST",
    path: "/wallets/{id}/resume",
    summary: "Resume a wallet's paused top-ups",
  })
    .input(z.object({ id, reason }))
    .output(walletView)
    .handler(async ({ context: { ctx, actor }, input }) => {
      await resumeTopUps(ctx, actor, input.id, input.reason);
      return getWallet(ctx, input.id);
    }),

  import: action("finance", {
    method: "POST",
    path: "/wallets/import",
    summary: "Import wallets with their opening balances and recurring charges",
    description: "All or nothing. Their top-ups are off until they are switched on.",
  })
    .input(z.object({ wallets: z.array(importedWallet).min(1).max(MAX_IMPORTED), ...proposalFields }))
    .output(proposalOutcome)
    .handler(({ context: { ctx, actor }, input }) => propose(ctx, actor, importProposal, input.wallets, input)),

  importFile: operation("finance", {
    method: "POST",
    path: "/wallets/import/file",
    summary: "Import wallets from a CSV file or a workbook",
  })
    .input(importFileInput.extend(proposalFields))
    .output(proposalOutcome.extend(importedFile.shape))
    .handler(async ({ context: { ctx, actor }, input }) => {
      // Reading can take longer than a transaction may stand idle.
      const read = await readImportFile(input);
      return transaction(ctx, async (tx) => {
        const outcome = await propose(tx, actor, importProposal, read.wallets, input);
        const { mode, source, reason, preview } = input;
        if (!preview)
          await recordAudit(tx, actor, {
            action: "wallets.importFile",
            reason,
            details: { mode, source, proposalId: outcome.proposalId },
          });
        return { ...outcome, ...read };
      });
    }),

  credit: action("app_write", {
    method: "POST",
    path: "/wallets/{id}/credits",
    summary: "Grant a credit",
    description:
      "Needs the header `Idempotency-Key`. Unless the key's role is `app`, it may wait for a second person: 202.",
    outputStructure: "detailed",
    audited: ["amount", "despiteTopUp"],
  })
    .input(
      z.object({
        id,
        ...moneyFields,
        ...keyField,
        despiteTopUp: id.optional().describe("The key of the open top-up. While one is open, a person must name it."),
        ...proposalFields,
      }),
    )
    .output(
      z.union([
        z.object({ status: z.literal(200), body: creditAnswer }),
        z.object({ status: z.literal(202), body: creditAnswer }),
      ]),
    )
    .handler(async ({ context: { ctx, actor, headers }, input }) => {
      const { entry, proposal = null } = await requestCredit(ctx, actor, {
        ...input,
        idempotencyKey: keyOf(headers, input),
      });
      const { currency } = await readWallet(ctx, input.id);
      const body = { id: entry?.id ?? null, entry: entry ? showEntry(entry, currency) : null, proposal };
      return proposal?.status === "pending" ? { status: 202, body } : { status: 200, body };
    }),

  ...usageOperations,

  entries: read("/wallets/{id}/entries", "List a wallet's entries")
    .input(entryFilter)
    .output(pageOf(entryView))
    .handler(({ context, input }) => listEntries(context.ctx, input)),

  exportEntries: operation("app_read", {
    ...csvRoute,
    path: "/wallets/{id}/entries/export",
    summary: "Export a wallet's entries",
  })
    .input(exportFilter)
    .output(csvOutput)
    .handler(({ context, input }) => csvReply(`wallet-${input.id}`, entriesCsv(context.ctx, input))),

  statement: read("/wallets/{id}/statement", "Read the opening and closing balance and the totals of a range")
    .input(statementRange)
    .output(statementView)
    .handler(({ context, input }) => readStatement(context.ctx, input)),

  history: read("/wallets/{id}/history", "Read the balance over time")
    .input(entryRange)
    .output(historyView)
    .handler(({ context, input }) => readHistory(context.ctx, input)),
};

const recurringCharges = {
  list: read("/wallets/{id}/recurring-charges", "List a wallet's recurring charges")
    .input(z.object({ id, ended: z.boolean().optional().describe("List the ended ones instead."), ...paging }))
    .output(pageOf(chargeView))
    .handler(({ context, input }) => listCharges(context.ctx, input)),

  create: action("app_write", {
    method: "POST",
    path: "/wallets/{id}/recurring-charges",
    summary: "Add a monthly charge",
    description: "A wallet has one running charge for each reference, so a repeat gets 409.",
    audited: Object.keys(newCharge.shape),
  })
    .input(newCharge.extend({ id }))
    .output(chargeView)
    .handler(({ context, input }) => addCharge(context.ctx, context.actor, input.id, input)),

  end: action("app_write", { method: "POST", path: "/recurring-charges/{id}/end", summary: "End a monthly charge" })
    .input(z.object({ id, reason: reason.optional() }))
    .output(chargeView)
    .handler(({ context, input }) => endCharge(context.ctx, input.id)),
};

export const walletOperations = { wallets, holds: holdOperations, recurringCharges };
