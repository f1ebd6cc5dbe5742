// The balance and its transactions, which only an access token reads. They are the one source of fees.
import { isDeepStrictEqual } from "node:util";
import { toDecimal, type Micros } from "@/db/micros";
import { parseAmount, sumOf } from "@/lib/kernel/money/amount";
import type { BalanceMovement, PartFact } from "../contract/facts";
import { ApiFailure } from "../contract/records";
import { PROCESSING_FEE_ID } from "../toolkit/fees";
import type { Fields } from "../toolkit/fields";
import type { Client } from "./client";
import { listSince } from "./lists";
import { timeOf } from "./read";

const MAX_TRIES = 5;
/** Their money is booked from the payment's own record. */
const OF_A_PAYMENT = /^(payment|capture|failed-payment|(returned-)?refund|chargeback(-reversal)?)$/;
/** Their money is booked from the list of payouts. */
const OF_A_PAYOUT = /^(outgoing|returned|canceled)-transfer$/;

/** Unlike other amounts of Mollie's, these have a sign. Zero if the field is absent. */
export function signedAmount(object: Fields | undefined, name: string): Micros {
  if (!object?.has(name)) return 0n;
  const money = object.object(name);
  const amount = parseAmount(money.text("value"));
  if (amount === undefined) throw money.invalid("value", "a decimal in a string");
  return amount;
}

/** The documentation nests it under the transaction's type, and Mollie's own samples do not. */
export function contextOf(transaction: Fields): Fields | undefined {
  const context = transaction.optionalObject("context");
  return context?.optionalObject(transaction.text("type")) ?? context;
}

export const paymentIdOf = (transaction: Fields): string | undefined =>
  OF_A_PAYMENT.test(transaction.text("type")) ? contextOf(transaction)?.optionalText("paymentId") : undefined;

const currencyOf = (transaction: Fields) => transaction.object("resultAmount").currency();

/** Deductions also hold reserves and repayments of financing, wherever Mollie tells them apart. */
function feeIn(transaction: Fields): Micros {
  const details = transaction.optionalObject("deductionDetails");
  return -(details ? signedAmount(details, "fees") : signedAmount(transaction, "deductions"));
}

export function feeFact(transaction: Fields, saidAt: number): PartFact[] {
  const fee = feeIn(transaction);
  if (fee === 0n) return [];
  const id = transaction.values.type === "payment" ? PROCESSING_FEE_ID : transaction.text("id");
  const at = timeOf(transaction, "createdAt") ?? saidAt;
  return [{ kind: "fee", id, amount: toDecimal(fee), currency: currencyOf(transaction), moved: true, stage: 0, at }];
}

function kindOf(type: string): BalanceMovement["kind"] {
  if (type.includes("reserve")) return "reserve";
  return /fee|invoice/.test(type) ? "fee" : "adjustment";
}

/** What a transaction moves besides a payment's or a payout's own money. An unknown type has moved money all the same. */
export function movementsOf(transaction: Fields, saidAt: number): BalanceMovement[] {
  const [id, type] = [transaction.text("id"), transaction.text("type")];
  const isOfPayment = paymentIdOf(transaction) !== undefined;
  const fee = feeIn(transaction);
  const repaid = -signedAmount(transaction.optionalObject("deductionDetails"), "repayments");
  const leaving: [suffix: string, kind: BalanceMovement["kind"], amount: Micros][] = [
    ["", kindOf(type), isOfPayment || OF_A_PAYOUT.test(type) ? 0n : -signedAmount(transaction, "initialAmount")],
    [":fee", "fee", isOfPayment ? 0n : fee],
    [":repaid", "financing", repaid],
    [":held", "reserve", -signedAmount(transaction, "deductions") - fee - repaid],
  ];
  const common = { currency: currencyOf(transaction), at: timeOf(transaction, "createdAt") ?? saidAt, memo: type };
  return leaving.flatMap(([suffix, kind, amount]) =>
    amount === 0n ? [] : { id: id + suffix, kind, amount: toDecimal(amount), ...common },
  );
}

/** The two sides of a conversion, under ids that a statement's row gives too. `paid` enters the balance as `got`. */
export function conversion(id: string, at: number, paid: [Micros, string], got: [Micros, string]): BalanceMovement[] {
  if (paid[1] === got[1]) return [];
  const both = { kind: "conversion", at, memo: id } as const;
  return [
    { id: `${id}:from`, amount: toDecimal(paid[0]), currency: paid[1], ...both },
    { id: `${id}:to`, amount: toDecimal(-got[0]), currency: got[1], ...both },
  ];
}

async function balancesNow(client: Client) {
  const balances = await listSince(client, "/balances", 0);
  return balances.map((balance) => ({
    id: balance.text("id"),
    currency: balance.currency(),
    amount: signedAmount(balance, "availableAmount") + signedAmount(balance, "pendingAmount"),
  }));
}

const transactionsIn = (client: Client, balanceId: string, sinceMs: number) =>
  listSince(client, `/balances/${encodeURIComponent(balanceId)}/transactions`, sinceMs);

export async function transactionsSince(client: Client, sinceMs: number): Promise<Fields[]> {
  const transactions = [];
  for (const { id } of await balancesNow(client)) transactions.push(await transactionsIn(client, id, sinceMs));
  return transactions.flat();
}

/** An earlier balance is the present one less the transactions since. That counts only if it stood still meanwhile. */
export async function readBalance(client: Client, at?: Date): Promise<Record<string, string>> {
  let before = await balancesNow(client);
  const since = new Map<string, Map<string, Fields>>();
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    for (const { id } of at ? before : []) {
      const known = since.get(id) ?? new Map<string, Fields>();
      // Each further try reads only what is new.
      const newest = [...known.values()].reduce((ms, one) => Math.max(ms, timeOf(one, "createdAt") ?? 0), Number(at));
      for (const transaction of await transactionsIn(client, id, newest))
        known.set(transaction.text("id"), transaction);
      since.set(id, known);
    }
    const after = at ? await balancesNow(client) : before;
    if (isDeepStrictEqual(before, after)) {
      const totals = new Map<string, Micros>();
      for (const { id, currency, amount } of after) {
        const moved = sumOf([...(since.get(id)?.values() ?? [])].map((one) => signedAmount(one, "resultAmount")));
        totals.set(currency, (totals.get(currency) ?? 0n) + amount - moved);
      }
      return Object.fromEntries([...totals].map(([currency, total]) => [currency, toDecimal(total)]));
    }
    before = after;
  }
  throw new ApiFailure("Mollie's balance kept changing while it was read. Try again at a quieter time.");
}
