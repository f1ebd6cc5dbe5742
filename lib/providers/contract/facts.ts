// What a notification says, in provider-neutral terms. Facts are stored as JSON, so this shape is a stored format.
// Amounts are plain decimals in major units, currencies upper-case ISO 4217, times milliseconds since the epoch.
import type { PaymentStatus } from "@/db/schema/payments";

/** The highest status wins, then the highest weight, then the latest. */
export interface StatusFact {
  kind: "status";
  status: PaymentStatus;
  currency: string;
  amount: string;
  /** Of a paid payment, if it differs from `amount`. */
  received?: string;
  /** An authorisation that was let go, which the provider reports as a refund although no money came. */
  released?: string;
  /** When the status took effect: the provider's time, else the send time. */
  at: number;
  /** When the provider said so, if that was later, as for a record that was pulled. */
  asOf?: number;
  createdAt?: number;
  /** 0 for hearsay, such as a checkout's total; 1, the default, for the payment's own record; 2 to overrule those. */
  weight?: 0 | 1 | 2;
  /** If nothing was captured, a refund only lets the authorisation go, and waits for no payment. */
  calledOff?: true;
  /** Money is on its way or reserved, and news of the outcome is overdue after this time. */
  dueBy?: number;
  /** Of an unpaid status: money that had come by `at` went back, as when a debit is returned. */
  takesBack?: true;
  /** Of `paid`: it may have been written when a debit began, so the payment's own later failure takes it back. */
  early?: true;
}

/** One capture, refund, dispute or fee. Of the facts about one id the highest stage wins, then the latest. */
export interface PartFact {
  kind: "capture" | "refund" | "dispute" | "fee";
  /** Empty if the provider does not say which one it means. */
  id: string;
  /** Only a fee may be negative, when it is given back. */
  amount: string;
  /** The payment's own if absent. */
  currency?: string;
  /** Whether the money has moved and still stands so, as of this fact. */
  moved: boolean;
  stage: number;
  /** It continues a part, as a reversal does. If no other fact opens a part of its id, it means one of its kind. */
  follows?: true;
  /** The provider's word, to show. */
  status?: string;
  at: number;
  createdAt?: number;
}

/** All that was refunded up to `at`, released authorisations included. */
export interface RefundTotalFact {
  kind: "refund_total";
  amount: string;
  at: number;
  /** Refunds first heard of up to this time are part of it, where a provider dates them only by their sending. */
  coversUntil?: number;
  /** How far it fell, where the provider says so: a refund of that size had failed, whenever that is announced. */
  fellBy?: string;
}

export interface DetailFact {
  kind: "detail";
  reference?: string;
  /** The lowest rank gives the reference; 0 if absent. */
  referenceRank?: number;
  /** A wallet's id or reference. */
  wallet?: string;
  topUpKey?: string;
  email?: string;
  at: number;
}

export type Fact = StatusFact | PartFact | RefundTotalFact | DetailFact;

export interface PaymentNews {
  /** The provider's id for the payment. With only details, it may be the id of a shared record instead. */
  id: string;
  /** The id only stands in until a better one is known, as a charge's does for its PaymentIntent's. */
  provisional?: boolean;
  /** Other ids that mean this payment and no other. */
  aliases?: string[];
  /** Records that several payments may share, such as an invoice, whose details this payment takes on. */
  links?: string[];
  facts: Fact[];
}

/** A change to the provider's balance that belongs to no payment. It is booked once under its id. */
export interface BalanceMovement {
  id: string;
  kind: "payout" | "fee" | "conversion" | "adjustment";
  /** Positive when money leaves the provider's balance. */
  amount: string;
  currency: string;
  at: number;
  memo?: string;
}

export interface Reading {
  payment?: PaymentNews;
  movements?: BalanceMovement[];
}

export function withoutEmail({ payment, ...rest }: Reading): Reading {
  const facts = payment?.facts.map((fact) => (fact.kind === "detail" ? { ...fact, email: undefined } : fact)) ?? [];
  return { ...rest, payment: payment && { ...payment, facts } };
}
