// One balance transaction, as a row of any of Stripe's files.
import type { PayoutNews } from "@/db/formats/payouts";
import { excerpt } from "@/lib/kernel/text";
import type { Entry, Signed } from "../contract/entries";
import type { BalanceMovement } from "../contract/facts";
import { excessOver, isZero, negated, unsigned, type StatementCells } from "../contract/layout";
import { isPart } from "../contract/row-types";
import { CATEGORIES, isPaymentsBalance } from "./categories";
import { DEBIT_TIME_MS } from "./snapshot";

const DONE_STAGE = 2;
const UNDONE_STAGE = 4;
const CHARGE_ID = /^(?:ch|py)_/;
const CHARGE_IN_TEXT = /\b(?:ch|py)_\w{14,}/;

/** Stripe writes the row of these methods when the debit begins. A card's charge has an id of its own kind. */
const DEBIT_METHOD = /debit|us_bank_account|nz_bank_account|sofort/i;

function mayBeDebit(cells: StatementCells, chargeId: string | undefined): boolean {
  return cells.has("method") ? DEBIT_METHOD.test(cells.text("method")) : (chargeId?.startsWith("py_") ?? false);
}

type Move = [suffix: string, kind: BalanceMovement["kind"], amount: string, currency?: string];

/** Positive amounts leave the balance. The ids are those that a pull gives, so that neither books them again. */
export function movementsOf(cells: StatementCells, id: string, moves: Move[]): BalanceMovement[] {
  const memo = excerpt(cells.text("memo") || cells.text("type"), 200);
  const at = cells.date("date").from;
  return moves
    .filter(([suffix, , amount]) => suffix === "" || !isZero(amount))
    .map(([suffix, kind, amount, currency = cells.currency("currency")]) => ({
      id: id + suffix,
      kind,
      amount,
      currency,
      at,
      memo,
    }));
}

/** A row's source is its charge, its refund or its dispute. Some files name the charge only in the description. */
function idsOf(cells: StatementCells, category: string) {
  const named = cells.optionalId("chargeId");
  const sourceId = named && category === "charge" ? named : cells.optionalId("partId");
  const isCharge = category === "charge" || CHARGE_ID.test(sourceId);
  const intentId = cells.optionalId("intentId");
  const chargeId = named || (isCharge && sourceId) || CHARGE_IN_TEXT.exec(cells.text("memo"))?.[0];
  return { paymentId: intentId || chargeId, chargeId, partId: (!isCharge && sourceId) || undefined };
}

const batchOf = (cells: StatementCells) => (cells.has("batch") && cells.optionalId("batch")) || undefined;

/** Says of a row's first movement which payout it is, or brings back. */
export function asPayout(
  cells: StatementCells,
  [own, ...others]: BalanceMovement[],
  returned: boolean,
): BalanceMovement[] {
  const given = cells.optionalId("partId");
  const id = /^(?:po|tr)_/.test(given) ? given : undefined;
  const payout: PayoutNews = returned
    ? { id, returned, failureReason: excerpt(cells.text("failureReason"), 200) || undefined }
    : { id, batch: id, bankReference: cells.optionalId("bankReference") || undefined };
  return own ? [{ ...own, payout }, ...others] : [];
}

function readPart(
  cells: StatementCells,
  kind: "capture" | "refund" | "dispute",
  category: string,
  signed: Signed,
  fee: string | undefined,
): Entry {
  const { paymentId, chargeId, partId } = idsOf(cells, category);
  const externalId = paymentId ?? (kind === "capture" ? undefined : partId);
  if (!externalId)
    return cells.stopped(
      signed,
      undefined,
      "It names no payment. Export the itemized balance report with the columns payment_intent_id and charge_id.",
    );
  const id = cells.id("id");
  const charged = cells.text("chargedCurrency") ? cells.optionalAmount("chargedAmount") : undefined;
  const size = unsigned(charged ?? signed.amount);
  const currency = charged ? cells.currency("chargedCurrency") : signed.currency;
  const leaves = signed.amount.startsWith("-");
  const undoes = leaves === (kind === "capture");
  const isConverted = currency !== signed.currency;
  const when = cells.date("date");
  return {
    line: cells.row.line,
    kind,
    externalId,
    orphan: paymentId ? undefined : true,
    alias: chargeId,
    partId: kind === "capture" ? id : partId,
    stage: kind === "capture" ? undefined : undoes ? UNDONE_STAGE : DONE_STAGE,
    // Stripe writes the row of a bank debit when the debit begins.
    early: category === "charge" || undefined,
    dueBy: category === "charge" && mayBeDebit(cells, chargeId) ? when.from + DEBIT_TIME_MS : undefined,
    batch: batchOf(cells),
    status: "paid",
    currency,
    amount: undoes ? `-${size}` : size,
    signed: isConverted ? signed : undefined,
    fee,
    feeCurrency: signed.currency,
    feeId: category === "charge" ? undefined : id,
    payer: category === "charge" ? cells.payer(false) : undefined,
    when,
    movements: isConverted
      ? movementsOf(cells, id, [
          [":from", "conversion", leaves ? `-${size}` : size, currency],
          [":to", "conversion", negated(signed.amount)],
        ])
      : undefined,
  };
}

export function readTransaction(cells: StatementCells, category: string): Entry {
  const signed = { amount: cells.amount("amount"), currency: cells.currency("currency") };
  if (!isPaymentsBalance(cells.text("account"))) return cells.aside("Another of Stripe's balances", signed);
  const subject = CATEGORIES.get(category) ?? cells.answeredSubject(signed, idsOf(cells, category).paymentId);
  if (typeof subject !== "string") return subject;

  const fee = cells.optionalAmount("fee");
  const net = cells.optionalAmount("net");
  if (net && cells.has("fee") && excessOver(net, signed.amount, fee) !== 0n) {
    const fault = `Its net, ${net}, is not its amount, ${signed.amount}, less its fee, ${fee ?? 0}.`;
    return cells.stopped(signed, isPart(subject) ? idsOf(cells, category).paymentId : undefined, fault);
  }
  if (isPart(subject)) return readPart(cells, subject, category, signed, fee);
  const movements = movementsOf(cells, cells.id("id"), [
    ["", subject, negated(signed.amount)],
    [":fee", "fee", fee ?? "0"],
  ]);
  const told = subject === "payout" ? asPayout(cells, movements, category === "payout_reversal") : movements;
  return { line: cells.row.line, kind: "movement", movements: told, batch: batchOf(cells) };
}

/** A spreadsheet's user may have tidied `charge_failure` into "Charge failure". */
export const asStripeWord = (text: string): string =>
  CATEGORIES.has(text) ? text : text.toLowerCase().replaceAll(" ", "_");

export const typeOf = (cells: StatementCells): string =>
  asStripeWord(cells.text("type") || cells.fail("type", "needs a type"));
