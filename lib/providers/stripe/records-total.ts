// Stripe gives only its balance now. An earlier one is that, less the balance transactions since.
import { isDeepStrictEqual } from "node:util";
import { SECOND_MS } from "@/lib/kernel/durations";
import { ApiFailure } from "../contract/records";
import { isPaymentsBalance } from "./categories";
import { expanded, idOf, type StripeReader } from "./records-api";
import { customerSide } from "./records-balance";
import { DEBIT_TIME_MS } from "./snapshot";
import { fromStripeUnits } from "./units";

type Units = Map<string, bigint>;

const MAX_TRIES = 10;
/** Each list reaches this far back into the one before, in case a transaction showed late. */
const OVERLAP_SECONDS = 60;

function add(units: Units, currency: string, amount: number | bigint): void {
  const code = currency.toUpperCase();
  units.set(code, (units.get(code) ?? 0n) + BigInt(amount));
}

async function unitsNow({ sdk, read }: StripeReader): Promise<Units> {
  const { available, pending } = await read(() => sdk.balance.retrieve());
  const units: Units = new Map();
  for (const { currency, amount } of [...available, ...pending]) add(units, currency, amount);
  return units;
}

/** A list counts only if the balance was the same before and after it. Each try lists just what is new. */
async function unitsAt(reader: StripeReader, at: Date): Promise<Units> {
  const first = Math.ceil(at.getTime() / SECOND_MS);
  const [seen, since] = [new Set<string>(), new Map<string, bigint>()];
  let newest = first;
  let before = await unitsNow(reader);
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    const created = { gte: Math.max(first, newest - OVERLAP_SECONDS) };
    for await (const page of reader.pages((paging) => reader.sdk.balanceTransactions.list({ ...paging, created })))
      for (const transaction of page.filter(({ id }) => !seen.has(id))) {
        seen.add(transaction.id);
        if (isPaymentsBalance(transaction.balance_type)) add(since, transaction.currency, transaction.net);
        newest = Math.max(newest, transaction.created);
      }
    const after = await unitsNow(reader);
    if (isDeepStrictEqual(before, after)) {
      for (const [currency, net] of since) add(after, currency, -net);
      return after;
    }
    before = after;
  }
  throw new ApiFailure("Stripe's balance kept changing while it was read. Try again at a quieter time.");
}

/** Stripe counts a bank debit from the moment it begins, and the books only once it has succeeded. */
async function leaveOutDebits({ sdk, all, read, access }: StripeReader, at: Date, units: Units): Promise<void> {
  const lt = Math.ceil(at.getTime() / SECOND_MS);
  const created = { gte: lt - DEBIT_TIME_MS / SECOND_MS, lt };
  const transactions = await all((paging) =>
    sdk.balanceTransactions.list({ ...paging, created, type: "payment", expand: ["data.source"] }),
  );
  const debits = transactions.flatMap((transaction) => {
    const charge = expanded(transaction.source);
    if (transaction.type !== "payment" || charge?.object !== "charge") return [];
    return { transaction, charge, paymentId: idOf(charge.payment_intent) ?? charge.id };
  });
  // Stripe's record does not say when a debit succeeded.
  const paidLater = await access.known?.paidSince(
    debits.map(({ paymentId }) => paymentId),
    at,
  );
  async function wasOnItsWay({ charge, paymentId }: (typeof debits)[number]): Promise<boolean> {
    if (charge.status === "succeeded") return paidLater?.has(paymentId) ?? false;
    const failure = idOf(charge.failure_balance_transaction);
    return !failure || (await read(() => sdk.balanceTransactions.retrieve(failure))).created >= lt;
  }
  for (const debit of debits) {
    if (!(await wasOnItsWay(debit))) continue;
    const { transaction, charge } = debit;
    const paid = customerSide(transaction) ?? { currency: transaction.currency, units: transaction.amount };
    add(units, paid.currency, -paid.units);
    // Its fee is booked, on the day that Stripe charged it, as soon as it has an outcome.
    if (charge.status === "pending") add(units, transaction.currency, transaction.fee);
  }
}

export async function readBalance(readers: AsyncIterable<StripeReader>, at?: Date): Promise<Record<string, string>> {
  const units: Units = new Map();
  for await (const reader of readers) {
    for (const [currency, amount] of await (at ? unitsAt(reader, at) : unitsNow(reader))) add(units, currency, amount);
    await leaveOutDebits(reader, at ?? reader.access.now(), units);
  }
  return Object.fromEntries([...units].map(([code, total]) => [code, fromStripeUnits(total, code)]));
}
