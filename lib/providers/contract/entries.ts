// What a layout makes of a statement's row. Every row becomes exactly one entry. Amounts are plain decimals.
import type { PaymentEntry, Signed } from "@/db/formats/official";
import type { BalanceMovement } from "./facts";

export type { PaymentEntry, Signed };

/** A payout, an account fee or another change to the balance that belongs to no payment. */
export interface MovementEntry {
  line: number;
  kind: "movement";
  /** The first is the row's own, and gives its day. Any others come with it, as a fee does. */
  movements: BalanceMovement[];
  /** By default the first movement's amount, negated. */
  signed?: Signed;
  /** The batch, or payout, that settled it. */
  batch?: string;
}

/** A row that has no bearing on the books. */
export interface AsideEntry {
  line: number;
  kind: "aside";
  /** Why, as the report names it, such as "Another merchant account". Few rules, each the same for many rows. */
  rule: string;
  signed?: Signed;
  /** It moves no money, and still counts towards this batch's payout. */
  batch?: string;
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

export type Listed = "payment" | "capture" | "refund" | "dispute" | BalanceMovement["kind"];
