// A person says where a payment's money belongs: a match names an invoice, and a credit a wallet.
import { eq, inArray } from "drizzle-orm";
import { z } from "zod";
import type { Mode } from "@/db/columns";
import type { Micros } from "@/db/micros";
import { decisions, type Decision } from "@/db/schema/decisions";
import { exceptions } from "@/db/schema/exceptions";
import { payments } from "@/db/schema/payments";
import { sources } from "@/db/schema/sources";
import { topUps } from "@/db/schema/wallets-top-ups";
import { findInvoice } from "@/lib/books/invoices/read";
import { keptOf } from "@/lib/books/payments/change";
import { readWallet } from "@/lib/books/wallets/read";
import { asUuid } from "@/lib/books/wallets/top-ups/uuid";
import { id, positiveAmount } from "@/lib/kernel/api/fields";
import { rehearse, type Transaction } from "@/lib/kernel/context";
import { spellAmount, sumOf } from "@/lib/kernel/money/amount";
import { wholeAmount } from "@/lib/kernel/money/whole";
import { found, Refusal } from "@/lib/kernel/refusal";
import {
  insertDecisions,
  isUnreversed,
  lockDecisions,
  markReversed,
  misfitKeyOf,
  newDecision,
  saveDecisions,
} from "@/lib/registers/decisions/record";
import { summaryOf } from "@/lib/registers/decisions/summary";
import { closeExceptions, lockOpenException } from "@/lib/registers/exceptions/change";
import type { ExceptionKind } from "@/lib/registers/exceptions/kinds";
import { readException } from "@/lib/registers/exceptions/view";
import { showPosting } from "@/lib/registers/ledger/view";
import { proposalKind, type Word } from "@/lib/registers/proposals/kind";
import { reallocate } from "./reallocate";

export const placementFields = {
  amount: positiveAmount
    .optional()
    .describe("A part of the payment. If absent, all that other such parts leave of it, now and later."),
  exceptionId: id.optional().describe("Closes this exception, if that fixes it. Needs evidence."),
};
const placement = z.object({ paymentId: id, ...placementFields });
type Placement = z.infer<typeof placement>;

const isPlacement = inArray(decisions.kind, ["match", "credit"]);

interface Target {
  kind: "match" | "credit";
  noun: "invoice" | "wallet";
  id: string;
  reference: string;
  mode: Mode;
  currency: string;
}

async function lockPayment(tx: Transaction, paymentId: string, { noun, ...target }: Target) {
  const [row] = await tx.db
    .select({ payment: payments, mode: sources.mode })
    .from(payments)
    .innerJoin(sources, eq(sources.id, payments.sourceId))
    .where(eq(payments.id, paymentId))
    .for("no key update", { of: payments });
  const { payment, mode } = found(row, "payment");
  if (payment.mergedInto)
    throw new Refusal(409, "This record turned out to be a part of another payment. Use that one.");
  if (mode !== target.mode) throw new Refusal(422, `The payment is ${mode} money, and the ${noun} is ${target.mode}.`);
  if (keptOf(payment) === 0n) throw new Refusal(422, "The payment has no money: it is unpaid, or was given back.");
  if (payment.currency !== target.currency)
    throw new Refusal(422, `The payment is in ${payment.currency}, and the ${noun} in ${target.currency}.`);
  const key = asUuid(payment.topUpKey);
  const [topUp] = key ? await tx.db.select().from(topUps).where(eq(topUps.id, key)) : [];
  if (topUp?.paymentId === payment.id && topUp.credited !== null)
    throw new Refusal(409, "The payment is a top-up's, so its money belongs to that wallet.");
  return payment;
}

/** A payment has one decision for each invoice or wallet, and one for all the rest. A newer one replaces it. */
const replaces = (target: Target, amount: Micros | null) => (earlier: Decision) =>
  (earlier.invoiceId ?? earlier.walletId) === target.id || (amount === null && earlier.amount === null);

async function plan(tx: Transaction, input: Placement, target: Target) {
  const payment = await lockPayment(tx, input.paymentId, target);
  const amount = input.amount === undefined ? null : wholeAmount(input.amount, target.currency);
  const ofPayment = eq(decisions.paymentId, payment.id);
  const earlier = await lockDecisions(tx, ofPayment, isPlacement, isUnreversed);
  const replaced = earlier.filter(replaces(target, amount));
  const parts = earlier.filter((decision) => decision.amount !== null && !replaced.includes(decision));
  const left = keptOf(payment) - sumOf(parts.map(({ standing }) => standing));
  if (left === 0n) throw new Refusal(409, "All of the payment is placed already. Reverse one of its parts first.");
  if (amount !== null && amount > left)
    throw new Refusal(422, `amount: the payment has ${spellAmount(left, target.currency)} left`);
  return { payment, amount, replaced, left };
}

async function describe(tx: Transaction, input: Placement, target: Target) {
  const { payment, amount, replaced, left } = await plan(tx, input, target);
  const names = { payment: payment.externalId, [target.noun]: target.reference };
  return {
    summary: summaryOf(target, { ...names, amount: spellAmount(amount ?? left, target.currency) }),
    details: [
      { label: "The payment's own reference", value: payment.walletReference ?? payment.reference ?? "None" },
      ...replaced.map(({ reason }) => ({ label: "It replaces an earlier decision", value: reason })),
    ],
    links: [`/${target.noun}s/${target.id}`, `/payments/${payment.id}`],
    // The parts of a split may wait side by side.
    subjects: [`payment:${payment.id}:${target.id}`, ...(amount === null ? [`payment:${payment.id}`] : [])],
  };
}

/** No placement ends their cause, but it is the answer that they ask for. */
const ANSWERED_BY_PLACING: ExceptionKind[] = ["paid_late", "paid_twice", "conflicting_wallets"];

/** An upgrade raises a match or a credit that does not fit. A new one settles that, but not an adjustment. */
async function isAboutPlacement(tx: Transaction, paymentId: string, exceptionKey: string): Promise<boolean> {
  const placements = await lockDecisions(tx, eq(decisions.paymentId, paymentId), isPlacement);
  return placements.some((decision) => misfitKeyOf(decision.id) === exceptionKey);
}

async function carryOut(tx: Transaction, input: Placement, word: Word, target: Target) {
  const { payment, amount, replaced } = await plan(tx, input, target);
  const exception = input.exceptionId ? await readException(tx, input.exceptionId) : undefined;
  const { kind, mode, currency } = target;
  const about = { sourceId: payment.sourceId, paymentId: payment.id, [`${target.noun}Id`]: target.id };
  const cause = { exceptionId: exception?.id ?? null, exceptionKind: exception?.kind ?? null };
  const replacement = { ...word, reason: `A newer decision replaced it: ${word.reason}` };
  await saveDecisions(
    tx,
    replaced.map((decision) => markReversed(decision, replacement, tx.now())),
  );
  await insertDecisions(tx, [newDecision(word, { kind, mode, currency, amount, ...about, ...cause }, tx.now())]);

  const place = (inner: Transaction) => reallocate(inner, [payment.id]);
  if (exception) {
    const { raised, healed, transfers } = await rehearse(tx, place);
    const ofItsInvoice = transfers.some(({ invoiceId }) => invoiceId && invoiceId === exception.invoiceId);
    if (exception.paymentId ? exception.paymentId !== payment.id : !ofItsInvoice)
      throw new Refusal(422, `The exception is about neither this payment nor this ${target.noun}.`);
    const { id, key } = await lockOpenException(tx, exception.id);
    const isMendedInPart = raised.some((draft) => draft.key === key);
    const isAnswer = ANSWERED_BY_PLACING.includes(exception.kind) || (await isAboutPlacement(tx, payment.id, key));
    if (!isMendedInPart && !isAnswer && !healed.some((healing) => healing.key === key))
      throw new Refusal(422, `exceptionId: a ${kind} does not mend this exception. Leave it out`);
    if (!isMendedInPart) await closeExceptions(tx, eq(exceptions.id, id), { ...word, resolution: "matched" });
  }
  const { transfers } = await place(tx);
  if (transfers.length === 0 && !exception)
    throw new Refusal(409, `The payment already counts towards this ${target.noun}.`);
  return transfers.map(showPosting);
}

async function invoiceTarget(tx: Transaction, invoiceId: string): Promise<Target> {
  const { id, reference, mode, currency, status } = await findInvoice(tx, invoiceId);
  if (status === "canceled") throw new Refusal(409, "The invoice is canceled.");
  return { kind: "match", noun: "invoice", id, reference, mode, currency };
}

async function walletTarget(tx: Transaction, walletId: string): Promise<Target> {
  const { id, reference, mode, currency } = await readWallet(tx, walletId);
  return { kind: "credit", noun: "wallet", id, reference, mode, currency };
}

export const matchProposal = proposalKind({
  name: "invoice_match",
  schema: placement.extend({ invoiceId: id }),
  describe: async (tx, input) => describe(tx, input, await invoiceTarget(tx, input.invoiceId)),
  carryOut: async (tx, input, word) => carryOut(tx, input, word, await invoiceTarget(tx, input.invoiceId)),
});

export const paymentCreditProposal = proposalKind({
  name: "payment_credit",
  schema: placement.extend({ walletId: id }),
  describe: async (tx, input) => describe(tx, input, await walletTarget(tx, input.walletId)),
  carryOut: async (tx, input, word) => carryOut(tx, input, word, await walletTarget(tx, input.walletId)),
});
