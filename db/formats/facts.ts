// What a notification says, in provider-neutral terms.
// Amounts are plain decimals in major units, currencies upper-case ISO 4217, times milliseconds since the epoch.
import { z } from "zod";
import { MOVEMENT_KINDS } from "../ledger-words";
import { payoutNews } from "./payouts";
import { DISPUTE_STATES, PAYMENT_STATUSES, REFUND_STATES } from "./words";

/** The highest status wins, then the highest weight, then the latest. */
export const statusFact = z.object({
  kind: z.literal("status"),
  status: z.enum(PAYMENT_STATUSES),
  currency: z.string(),
  amount: z.string(),
  /** Of a paid payment, if it differs from `amount`. */
  received: z.string().optional(),
  /** An authorisation that was let go, which the provider reports as a refund although no money came. */
  released: z.string().optional(),
  /** The part of a paid payment that is tax, which the provider keeps and no wallet is given. */
  tax: z.string().optional(),
  /** When the status took effect: the provider's time, else the send time. */
  at: z.number(),
  /** When the provider said so, if that was later, as for a record that was pulled. */
  asOf: z.number().optional(),
  createdAt: z.number().optional(),
  /** 0 for hearsay, such as a checkout's total; 1, the default, for the payment's own record; 2 to overrule those. */
  weight: z.literal([0, 1, 2]).optional(),
  /** If nothing was captured, a refund only lets the authorisation go, and waits for no payment. */
  calledOff: z.literal(true).optional(),
  /** Money is on its way or reserved, and news of the outcome is overdue after this time. */
  dueBy: z.number().optional(),
  /** Of an unpaid status: money that had come by `at` went back, as when a debit is returned. */
  takesBack: z.literal(true).optional(),
  /** Of `paid`: it may have been written when a debit began, so the payment's own later failure takes it back. */
  early: z.literal(true).optional(),
  /** Less than its amount may have been captured. See `Provider.captureDoubt`. */
  unproven: z.literal(true).optional(),
});
export type StatusFact = z.infer<typeof statusFact>;

/** One capture, refund, dispute or fee. Of the facts about one id the highest stage wins, then the latest. */
export const partFact = z.object({
  kind: z.enum(["capture", "refund", "dispute", "fee"]),
  /** Empty if the provider does not say which one it means. */
  id: z.string(),
  /** Only a fee may be negative, when it is given back. */
  amount: z.string(),
  /** The payment's own if absent. */
  currency: z.string().optional(),
  /** Whether the money has moved and still stands so, as of this fact. */
  moved: z.boolean(),
  stage: z.number(),
  /** It continues a part, as a reversal does. If no other fact opens a part of its id, it means one of its kind. */
  follows: z.literal(true).optional(),
  /**
   * It comes from a row that lacks the provider's id for it, and gives way to a part of the same amount that is first
   * heard of by `until`, unless that is one of those `besides` which it was listed. Where the provider is
   * `undated`, one that is first heard of later may be it too.
   */
  standsIn: z
    .object({ until: z.number(), besides: z.array(z.string()), undated: z.literal(true).optional() })
    .optional(),
  /** The provider's word, to show. */
  status: z.string().optional(),
  /** How a refund or a dispute stands. A fact that knows only of money, as a statement's row does, leaves it out. */
  state: z.enum([...REFUND_STATES, ...DISPUTE_STATES]).optional(),
  /** Orders the facts about its state where `stage`, which orders those about its money, cannot. */
  progress: z.number().optional(),
  /** A dispute's case, whose money is reported apart under other ids. That it has `moved` is only presumed. */
  moneyApart: z.literal(true).optional(),
  /** Why a refund failed, or why the customer disputes, in the provider's words. */
  reason: z.string().optional(),
  /** What the customer's bank can trace a refund by, such as an acquirer reference number. */
  bankReference: z.string().optional(),
  /** The provider's deadline for answering a dispute. */
  respondBy: z.number().optional(),
  at: z.number(),
  createdAt: z.number().optional(),
});
export type PartFact = z.infer<typeof partFact>;

/** The card's issuer suspects fraud. No money moves, but a dispute is likely to follow. */
export const fraudWarningFact = z.object({
  kind: z.literal("fraud_warning"),
  id: z.string(),
  /** The kind of fraud, in the provider's words. */
  reason: z.string().optional(),
  /** The provider says that nothing is left to do, as after a full refund or a dispute. */
  ended: z.literal(true).optional(),
  at: z.number(),
  createdAt: z.number().optional(),
});
export type FraudWarningFact = z.infer<typeof fraudWarningFact>;

/** All that was refunded up to `at`, released authorisations included. */
export const refundTotalFact = z.object({
  kind: z.literal("refund_total"),
  amount: z.string(),
  at: z.number(),
  /** Refunds first heard of up to this time are part of it, where a provider dates them only by their sending. */
  coversUntil: z.number().optional(),
  /** When a statement gave it. A refund that is first heard of later may be part of it, or new. */
  asOf: z.number().optional(),
  /** When to book what no known refund explains, if before `at`. */
  movedAt: z.number().optional(),
  /** How far it fell, where the provider says so: a refund of that size had failed, whenever that is announced. */
  fellBy: z.string().optional(),
});
export type RefundTotalFact = z.infer<typeof refundTotalFact>;

/** How the customer paid, or tried to. */
export const paymentMethod = z.object({
  /** In lower case: card, blik, bank_transfer, paypal, or the provider's own word. */
  type: z.string(),
  /** The card's scheme or the bank, in lower case. */
  brand: z.string().optional(),
  last4: z.string().optional(),
});
export type PaymentMethod = z.infer<typeof paymentMethod>;

/** Why one try at paying failed. It has a code, words, or both. */
export const tryFailure = z.object({
  code: z.string().optional(),
  message: z.string().optional(),
  /** The provider's id for the try, by which two reports of one try are told from two tries. */
  tryId: z.string().optional(),
});
export type TryFailure = z.infer<typeof tryFailure>;

/** A part of a bank transfer, and the invoice or the wallet that it is for. */
export const statedShare = z.object({
  kind: z.enum(["invoice", "wallet"]),
  id: z.string(),
  amount: z.string(),
});
export type StatedShare = z.infer<typeof statedShare>;

/** No money depends on the customer, the metadata, the method or the failure. The inbox cuts them to size. */
export const detailFact = z.object({
  kind: z.literal("detail"),
  reference: z.string().optional(),
  /** The lowest rank gives the reference; 0 if absent. */
  referenceRank: z.number().optional(),
  /** A wallet's id or reference. */
  wallet: z.string().optional(),
  topUpKey: z.string().optional(),
  /** They take the place of what the reference would find. The latest list counts, even an empty one. */
  shares: z.array(statedShare).optional(),
  email: z.string().optional(),
  customerName: z.string().optional(),
  /** The provider's id for the customer. */
  customerId: z.string().optional(),
  metadata: z.record(z.string(), z.string()).optional(),
  /** Beside a `failure`, it is the method of that try. */
  method: paymentMethod.optional(),
  failure: tryFailure.optional(),
  /** The connected account that holds the payment, where a source hears from several. */
  account: z.string().optional(),
  at: z.number(),
});
export type DetailFact = z.infer<typeof detailFact>;

export const particularsFormat = detailFact.pick({
  customerName: true,
  customerId: true,
  metadata: true,
  method: true,
  failure: true,
});
export type Particulars = z.infer<typeof particularsFormat>;

export const factFormat = z.discriminatedUnion("kind", [
  statusFact,
  partFact,
  fraudWarningFact,
  refundTotalFact,
  detailFact,
]);
export type Fact = z.infer<typeof factFormat>;

export const paymentNews = z.object({
  /** The provider's id for the payment. With only details, it may be the id of a shared record instead. */
  id: z.string(),
  /** The id only stands in until a better one is known, as a charge's does for its PaymentIntent's. */
  provisional: z.boolean().optional(),
  /** Other ids that mean this payment and no other. */
  aliases: z.array(z.string()).optional(),
  /** Records that several payments may share, such as an invoice, whose details this payment takes on. */
  links: z.array(z.string()).optional(),
  facts: z.array(factFormat),
});
export type PaymentNews = z.infer<typeof paymentNews>;

/** The `feeOf` of a fee that sums up those of many payments. */
export const MANY_PAYMENTS = "*";

/** A change to the provider's balance that belongs to no payment. Of all that is said under its id, the latest stands. */
export const balanceMovement = z.object({
  id: z.string(),
  /** Where `id` is made from a row's amount or day: what stays the same when a later statement corrects those. */
  series: z.string().optional(),
  /** How `id` was made, if it is not the provider's own. Ids that were made another way may mean the same movement. */
  way: z.string().optional(),
  /** The series and the time under which release 0.1.0 would have booked it. */
  formerly: z.object({ series: z.string(), at: z.number() }).optional(),
  kind: z.enum(MOVEMENT_KINDS),
  /** Positive when money leaves the provider's balance. */
  amount: z.string(),
  currency: z.string(),
  at: z.number(),
  memo: z.string().optional(),
  /** When the provider or its statement said so. Without it, this corrects nothing. */
  asOf: z.number().optional(),
  /** The reconciliation that read it. */
  listedBy: z.string().optional(),
  /** Of a fee: the id of the payment that it may have been charged for. */
  feeOf: z.string().optional(),
  /** A charge that its record names and does not bear out. It is not booked, and a person is told. */
  unclearCharge: z.object({ amount: z.string(), cause: z.string() }).optional(),
  /** Of a fee: the id of the movement whose charge it is. */
  chargeOf: z.string().optional(),
  /** Only of a payout. */
  payout: payoutNews.optional(),
});
export type BalanceMovement = z.infer<typeof balanceMovement>;

export const readingFormat = z.object({
  payment: paymentNews.optional(),
  movements: z.array(balanceMovement).optional(),
});
export type Reading = z.infer<typeof readingFormat>;
