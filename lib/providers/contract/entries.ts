// What a layout makes of a statement's row. Every row becomes exactly one entry. Amounts are plain decimals.
import type { PaymentStatus } from "@/db/schema/payments";
import type { Span } from "@/lib/kernel/tables/dates";
import type { BalanceMovement } from "./facts";

/** A row's share of the file's own total: its gross amount, positive when money enters the provider's balance. */
export interface Signed {
  amount: string;
  currency: string;
}

/** What one row says about a payment. It is stored with each gap, so this shape is a stored format. */
export interface PaymentEntry {
  line: number;
  /** A `payment` row states all of it. The others state one part, and a negative amount undoes that part. */
  kind: "payment" | "capture" | "refund" | "dispute";
  /** The payment's id, also in the row of a part. */
  externalId: string;
  /** The row of a refund or dispute names no payment: `externalId` repeats `partId`, by which the payment is sought. */
  orphan?: true;
  /** The charge that the row is about, where a payment may have several. */
  alias?: string;
  /** Without it, a refund or dispute is matched by its amount. */
  partId?: string;
  /** As the provider's notifications would rank this state of the part, so that a late one finds its place. */
  stage?: number;
  /** The row may have been written when a debit began, so it does not outrank the payment's own notifications. */
  early?: true;
  /** One of several instalments, so it may state less than is booked. */
  instalment?: true;
  status: PaymentStatus;
  currency: string;
  amount: string;
  /** Needed only where the file's total counts another figure than `amount` in `currency`, as after a conversion. */
  signed?: Signed;
  refunded?: string;
  fee?: string;
  feeCurrency?: string;
  /** Absent for the payment's own fee. */
  feeId?: string;
  reference?: string;
  when: Span;
  /** Its conversion into the currency of the provider's balance. */
  movements?: BalanceMovement[];
}

/** A payout, an account fee or another change to the balance that belongs to no payment. */
export interface MovementEntry {
  line: number;
  kind: "movement";
  /** The first is the row's own, and gives its day. Any others come with it, as a fee does. */
  movements: BalanceMovement[];
  /** By default the first movement's amount, negated. */
  signed?: Signed;
}

/** A row that has no bearing on the books. */
export interface AsideEntry {
  line: number;
  kind: "aside";
  /** Why, as the report names it, such as "Another merchant account". Few rules, each the same for many rows. */
  rule: string;
  signed?: Signed;
  /** The row states the total of the rows above it, or of the whole file. It then has no `signed`. */
  total?: { amount: string; currency?: string };
}

/** A row that cannot be placed. It stops only itself: it is not compared or booked, and a gap says so. */
export interface UnknownEntry {
  line: number;
  kind: "unknown";
  /** The file's word for its type. */
  type: string;
  /** What is wrong with it, as a sentence, if its type is known. */
  fault?: string;
  /** The payment that it is about, which is then not missing from the file. */
  externalId?: string;
  signed?: Signed;
}

export type Entry = PaymentEntry | MovementEntry | AsideEntry | UnknownEntry;

export type Listed = "payment" | "refund" | "dispute" | BalanceMovement["kind"];

export const isAboutPayment = (entry: Entry): entry is PaymentEntry =>
  entry.kind !== "movement" && entry.kind !== "aside" && entry.kind !== "unknown";
