// A provider's balance as a statement lists it, with what a wrong statement gets wrong.
import { figuresOf, type Truth } from "./truth";

export const FLAWS = ["left out", "more", "less", "fee", "refunded", "twice", "made up", "unpaid"] as const;
export const MADE_UP = "p0";

export interface Flaw {
  flaw?: (typeof FLAWS)[number];
  /** The name of the payment, refund, dispute or movement whose row has it. */
  of?: string;
}

export interface Row {
  type:
    "payment" | "refund" | "dispute" | "refund_reversal" | "dispute_reversal" | "payout" | "payout_reversal" | "fee";
  name: string;
  /** The name of the payment, if it is or belongs to one. */
  payment?: string;
  tick: number;
  /** What it adds to the balance, before its fee. */
  amount: number;
  fee: number;
  isPaid: boolean;
  refunded: number;
  invoice?: string;
}

export function trueRows({ payments, movements }: Truth, now: number): Row[] {
  const plain = { fee: 0, refunded: 0, isPaid: true };
  const ofPayments = payments
    .filter(({ outcome }) => outcome !== "test")
    .flatMap((payment): Row[] => {
      const { name, tick, amount, invoice, outcome, parts } = payment;
      const { fee, refunded } = figuresOf(payment, now);
      const ofParts = parts.flatMap(({ kind, undoneAt = Infinity, ...part }): Row[] => [
        { ...plain, ...part, type: kind, payment: name, amount: -part.amount },
        { ...plain, ...part, type: `${kind}_reversal`, payment: name, tick: undoneAt },
      ]);
      const isPaid = outcome === "paid";
      return [{ type: "payment", name, payment: name, tick, amount, fee, refunded, invoice, isPaid }, ...ofParts];
    });
  const ofMovements = movements.flatMap(({ kind, amount, undoneAt = Infinity, ...rest }): Row[] => [
    { ...plain, ...rest, type: kind, amount: -amount },
    { ...plain, ...rest, type: "payout_reversal", amount, tick: undoneAt },
  ]);
  return [...ofPayments, ...ofMovements].filter(({ tick }) => tick <= now);
}

/** What stands in a statement in place of a true row. */
export function flawed(row: Row, flaw: NonNullable<Flaw["flaw"]>): Row[] {
  const sign = Math.sign(row.amount);
  const ofPayment = (change: Partial<Row>) => [row.type === "payment" ? { ...row, ...change } : row];
  const madeUp = { name: MADE_UP, payment: MADE_UP, invoice: undefined };
  return {
    "left out": [],
    more: [{ ...row, amount: row.amount + sign * 2000 }],
    less: [{ ...row, amount: row.amount - sign * 30 }],
    twice: [row, row],
    fee: ofPayment({ fee: row.fee + 180 }),
    refunded: ofPayment({ refunded: row.refunded > 0 ? 0 : 900 }),
    unpaid: ofPayment({ isPaid: !row.isPaid }),
    "made up": row.type === "payment" ? [row, { ...row, ...madeUp }] : [row],
  }[flaw];
}
