import { eq } from "drizzle-orm";
import { z } from "zod";
import { toMicros } from "@/db/micros";
import { exceptions } from "@/db/schema/exceptions";
import { byId, currency, mode, positiveAmount } from "@/lib/api/fields";
import { proposalKind } from "@/lib/approvals/kind";
import type { Context } from "@/lib/context";
import { changeInvoices, lockInvoices } from "@/lib/invoices/settle";
import { balanceOf } from "@/lib/invoices/view";
import { postTransfers, type TransferDraft } from "@/lib/ledger/post";
import { showLedgerEffect } from "@/lib/ledger/view";
import { spellAmount } from "@/lib/money/amount";
import { Refusal } from "@/lib/refusal";
import { ADJUSTABLE_ACCOUNTS, usualAccount } from "./adjustable";
import { closeExceptions, lockOpenException } from "./change";
import { readException } from "./view";

export const adjustmentInput = byId.extend({
  kind: z.enum(["adjustment", "write_off"]),
  amount: positiveAmount,
  currency,
  account: z
    .enum(ADJUSTABLE_ACCOUNTS)
    .optional()
    .describe("The other side is Adjustments or Write-offs. If absent, the one that the exception is about."),
  side: z
    .enum(["debit", "credit"])
    .default("credit")
    .describe("What is done to `account`. A write-off always credits it."),
  mode: mode.optional().describe("Only for an exception that has none of its own."),
});
type Adjustment = z.infer<typeof adjustmentInput>;

async function plan(tx: Context, input: Adjustment) {
  const exception = await readException(tx, input.id);
  // Invoice before exception, as processing locks them.
  const [invoice] = exception.invoiceId ? await lockInvoices(tx, [exception.invoiceId]) : [];
  const { sourceId } = await lockOpenException(tx, input.id);
  const account = input.account ?? usualAccount(exception);
  const mode = exception.mode ?? input.mode;
  const amount = toMicros(input.amount);
  if (!mode) throw new Refusal(400, "mode: is required, since this exception has none");
  if (input.mode && input.mode !== mode) throw new Refusal(422, `mode: this exception is about ${mode} money`);
  if (input.kind === "write_off" && input.side === "debit")
    throw new Refusal(422, "side: a write-off credits its account");
  if (account === "provider_balance" && sourceId === null)
    throw new Refusal(422, "account: this exception has no source, and so no provider balance");
  if (account !== "invoices_settled") return { exception, account, mode, amount, sourceId };

  if (!invoice) throw new Refusal(422, "account: this exception is not about an invoice");
  if (input.currency !== invoice.currency) throw new Refusal(422, `currency: the invoice is in ${invoice.currency}`);
  const balance = balanceOf(invoice);
  if (input.kind === "write_off" && amount > balance)
    throw new Refusal(
      422,
      `amount: the invoice is short by ${spellAmount(balance > 0n ? balance : 0n, invoice.currency)}`,
    );
  return {
    exception,
    account,
    mode,
    amount,
    sourceId,
    writtenOffFrom: input.kind === "write_off" ? invoice : undefined,
  };
}

export const adjustmentProposal = proposalKind({
  name: "exception_adjustment",
  schema: adjustmentInput,
  async describe(tx, input) {
    const { exception, account, amount, mode } = await plan(tx, input);
    const sum = spellAmount(amount, input.currency) + (mode === "test" ? " of test money" : "");
    const name = account.replace("_", " ");
    return {
      summary:
        input.kind === "write_off" ? `Write off ${sum} from ${name}` : `Adjust ${name} by a ${input.side} of ${sum}`,
      details: [{ label: exception.title, value: exception.cause }],
      link: `/exceptions/${input.id}`,
      subject: `exception:${input.id}`,
    };
  },
  async carryOut(tx, input, word) {
    const { exception, account, mode, amount, sourceId, writtenOffFrom: invoice } = await plan(tx, input);
    const { kind, currency } = input;
    const transfer: TransferDraft = {
      key: `proposal:${word.proposalId}`,
      ...{ kind, mode, currency, sourceId },
      amount: input.side === "credit" ? amount : -amount,
      accounts: [kind === "write_off" ? "write_offs" : "adjustments", account],
      effectiveAt: tx.now(),
      paymentId: exception.paymentId,
      notificationId: exception.notificationId,
      invoiceId: exception.invoiceId,
      memo: word.reason,
    };
    await postTransfers(tx, [transfer]);
    // Writing off a part of a shortfall leaves the exception open, for the rest.
    const remains = invoice && exception.kind === "invoice_short" && amount < balanceOf(invoice);
    const resolution = kind === "write_off" ? "written_off" : "adjusted";
    if (!remains) await closeExceptions(tx, eq(exceptions.id, input.id), { ...word, resolution });
    if (invoice) await changeInvoices(tx, [invoice], { writtenOff: invoice.writtenOff + amount });
    return [showLedgerEffect(transfer)];
  },
});
