import { z } from "zod";
import { isAnyOf } from "@/db/bulk";
import { toMicros } from "@/db/micros";
import { exceptions } from "@/db/schema/exceptions";
import type { Invoice } from "@/db/schema/invoices";
import { gaps } from "@/db/schema/reconciliation";
import { changeInvoices, lockInvoices } from "@/lib/books/invoices/settle";
import { balanceOf } from "@/lib/books/invoices/view";
import { byId, currency, mode, positiveAmount } from "@/lib/kernel/api/fields";
import type { Transaction } from "@/lib/kernel/context";
import { spellAmount } from "@/lib/kernel/money/amount";
import { Refusal } from "@/lib/kernel/refusal";
import { closeExceptions, lockOpenException } from "@/lib/registers/exceptions/change";
import { readException, type SelectedException } from "@/lib/registers/exceptions/view";
import { postTransfers, type TransferDraft } from "@/lib/registers/ledger/post";
import { showPosting } from "@/lib/registers/ledger/view";
import { proposalKind, type Word } from "@/lib/registers/proposals/kind";
import { ADJUSTABLE_ACCOUNTS, usualAccount } from "./adjustable";

export const adjustmentTerms = z.object({
  kind: z.enum(["adjustment", "write_off"]),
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
type Terms = z.infer<typeof adjustmentTerms>;

export const adjustmentInput = byId.extend({ ...adjustmentTerms.shape, amount: positiveAmount, currency });

/** Checks an adjustment of `amount` against a locked exception and its invoice, if it has one. */
export function planAdjustment(
  { row: exception, ...about }: Omit<SelectedException, "owner">,
  invoice: Invoice | undefined,
  terms: Terms,
  { amount, currency }: Pick<TransferDraft, "amount" | "currency">,
) {
  const account = terms.account ?? usualAccount(about);
  const mode = about.mode ?? terms.mode;
  const isWriteOff = terms.kind === "write_off";
  if (!mode) throw new Refusal(400, "mode: is required, since this exception has none");
  if (terms.mode && terms.mode !== mode) throw new Refusal(422, `mode: this exception is about ${mode} money`);
  if (isWriteOff && terms.side === "debit") throw new Refusal(422, "side: a write-off credits its account");
  if (account === "provider_balance" && exception.sourceId === null)
    throw new Refusal(422, "account: this exception has no source, and so no provider balance");
  const plan = { exception, account, mode, amount, currency };
  if (account !== "invoices_settled") return { ...plan, writtenOffFrom: undefined };

  if (!invoice) throw new Refusal(422, "account: this exception is not about an invoice");
  if (currency !== invoice.currency) throw new Refusal(422, `currency: the invoice is in ${invoice.currency}`);
  const balance = balanceOf(invoice);
  if (isWriteOff && amount > balance)
    throw new Refusal(422, `amount: the invoice is short by ${spellAmount(balance > 0n ? balance : 0n, currency)}`);
  return { ...plan, writtenOffFrom: isWriteOff ? invoice : undefined };
}
export type Plan = ReturnType<typeof planAdjustment>;

export function summarize({ kind, side }: Terms, plans: Plan[]): string {
  const sums = new Map<string, Plan>();
  for (const plan of plans) {
    const key = `${plan.mode} ${plan.currency}`;
    sums.set(key, { ...plan, amount: plan.amount + (sums.get(key)?.amount ?? 0n) });
  }
  const sum = [...sums.values()]
    .map(({ amount, currency, mode }) => spellAmount(amount, currency) + (mode === "test" ? " of test money" : ""))
    .join(" and ");
  const name = [...new Set(plans.map(({ account }) => account.replace("_", " ")))].join(" and ");
  return kind === "write_off" ? `Write off ${sum} from ${name}` : `Adjust ${name} by a ${side} of ${sum}`;
}

/** Writing off a part of a shortfall leaves the exception open, for the rest. */
const leavesRest = ({ writtenOffFrom: invoice, exception, amount }: Plan) =>
  invoice && exception.kind === "invoice_short" && amount < balanceOf(invoice);

const GAP_KEY = "gap:";

/** By the key of its exception. A gap is mended on its own day, so that its month can agree with the provider. */
async function readGapTimes(tx: Transaction, plans: Plan[]): Promise<Map<string, Date>> {
  const ids = plans.flatMap(({ exception: { key } }) => (key.startsWith(GAP_KEY) ? key.slice(GAP_KEY.length) : []));
  const rows = await tx.db.select({ id: gaps.id, at: gaps.at }).from(gaps).where(isAnyOf(gaps.id, ids));
  return new Map(rows.map(({ id, at }) => [GAP_KEY + id, at]));
}

/** No two of the plans may write off from one invoice. */
export async function postAdjustments(tx: Transaction, { kind, side }: Terms, plans: Plan[], word: Word) {
  const gapTimes = await readGapTimes(tx, plans);
  const transfers = plans.map(({ exception, account, mode, amount, currency }): TransferDraft => {
    const { id, sourceId, paymentId, notificationId, invoiceId } = exception;
    return {
      key: `proposal:${word.proposalId}:${id}`,
      kind,
      mode,
      currency,
      sourceId,
      paymentId,
      notificationId,
      invoiceId,
      amount: side === "credit" ? amount : -amount,
      accounts: [kind === "write_off" ? "write_offs" : "adjustments", account],
      effectiveAt: gapTimes.get(exception.key) ?? tx.now(),
      memo: word.reason,
    };
  });
  await postTransfers(tx, transfers);
  const mended = plans.filter((plan) => !leavesRest(plan)).map(({ exception }) => exception.id);
  const resolution = kind === "write_off" ? "written_off" : "adjusted";
  await closeExceptions(tx, isAnyOf(exceptions.id, mended), { ...word, resolution });
  const writtenOff = new Map<Invoice, bigint>();
  for (const { writtenOffFrom, amount } of plans) if (writtenOffFrom) writtenOff.set(writtenOffFrom, amount);
  await changeInvoices(tx, [...writtenOff.keys()], (invoice) => ({
    writtenOff: invoice.writtenOff + (writtenOff.get(invoice) ?? 0n),
  }));
  return transfers;
}

async function planOne(tx: Transaction, input: z.infer<typeof adjustmentInput>) {
  const shown = await readException(tx, input.id);
  // Invoice before exception, as processing locks them.
  const [invoice] = shown.invoiceId ? await lockInvoices(tx, [shown.invoiceId]) : [];
  const row = await lockOpenException(tx, input.id);
  const money = { amount: toMicros(input.amount), currency: input.currency };
  return { shown, plan: planAdjustment({ ...shown, row }, invoice, input, money) };
}

export const adjustmentProposal = proposalKind({
  name: "exception_adjustment",
  schema: adjustmentInput,
  async describe(tx, input) {
    const { shown, plan } = await planOne(tx, input);
    return {
      summary: summarize(input, [plan]),
      details: [{ label: shown.title, value: shown.cause }],
      links: [`/exceptions/${input.id}`],
      subjects: [`exception:${input.id}`],
    };
  },
  async carryOut(tx, input, word) {
    const { plan } = await planOne(tx, input);
    return (await postAdjustments(tx, input, [plan], word)).map(showPosting);
  },
});
