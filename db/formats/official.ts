// What a provider's API or statement says of a payment, as gaps and held bookings keep it.
import { z } from "zod";
import { claimFormat } from "./claims";
import { balanceMovement, particularsFormat, readingFormat } from "./facts";
import { PAYMENT_STATUSES } from "./words";

export const officialRecord = z.object({
  recordId: z.string(),
  /** Shown as the notification's type, such as `record.transaction`. */
  type: z.string(),
  /** As the provider gave it; it becomes the notification's body. */
  record: z.unknown(),
  reading: readingFormat,
});
export type OfficialRecord = z.infer<typeof officialRecord>;

/** A row's share of the file's own total: its gross amount, positive when money enters the provider's balance. */
export const signed = z.object({
  amount: z.string(),
  currency: z.string(),
});
export type Signed = z.infer<typeof signed>;

/** What one row says about a payment. Amounts are plain decimals. */
export const paymentEntry = z.object({
  line: z.number(),
  /** A `payment` row states all of it. The others state one part, and a negative amount undoes that part. */
  kind: z.enum(["payment", "capture", "refund", "dispute"]),
  /** The payment's id, also in the row of a part. */
  externalId: z.string(),
  /** The row of a refund or dispute names no payment: `externalId` repeats `partId`, by which the payment is sought. */
  orphan: z.literal(true).optional(),
  /** The charge that the row is about, where a payment may have several. */
  alias: z.string().optional(),
  /** Without it, a refund or dispute is matched by its amount. */
  partId: z.string().optional(),
  /** As the provider's notifications would rank this state of the part, so that a late one finds its place. */
  stage: z.number().optional(),
  /** The row may have been written when a debit began, so it does not outrank the payment's own notifications. */
  early: z.literal(true).optional(),
  /** It may be a debit that is still on its way, whose outcome is known by this time. */
  dueBy: z.number().optional(),
  /** The batch, or payout, that settled it. */
  batch: z.string().optional(),
  /** One of several instalments, so it may state less than is booked. */
  instalment: z.literal(true).optional(),
  status: z.enum(PAYMENT_STATUSES),
  currency: z.string(),
  amount: z.string(),
  /** Needed only where the file's total counts another figure than `amount` in `currency`, as after a conversion. */
  signed: signed.optional(),
  refunded: z.string().optional(),
  fee: z.string().optional(),
  feeCurrency: z.string().optional(),
  /** Absent for the payment's own fee. */
  feeId: z.string().optional(),
  reference: z.string().optional(),
  /** Who paid and how. Only a gap keeps it, and only for as long as it would keep a pulled record. */
  payer: particularsFormat.extend({ email: z.string().optional() }).optional(),
  /** The first and last millisecond that the row's date may mean. */
  when: z.object({ from: z.number(), to: z.number() }),
  /** Its conversion into the currency of the provider's balance. */
  movements: z.array(balanceMovement).optional(),
});
export type PaymentEntry = z.infer<typeof paymentEntry>;

/** What holds for all the official records of one reconciliation. Times are in milliseconds. */
export const termsFormat = z.object({
  origin: z.enum(["pull", "file"]),
  from: z.number(),
  to: z.number(),
  asOf: z.number(),
  /** A pulled payment lists all its refunds and disputes. */
  statesRefunds: z.boolean().optional(),
  /** The provider announces every payment that ends unpaid, so one that is unknown here was lost on its way. */
  announcesUnpaid: z.boolean().optional(),
  listsAuthorized: z.boolean().optional(),
  listsConverted: z.boolean().optional(),
  /** The kinds of payment, part and movement that the records list in full for the range. Payments if absent. */
  lists: z.array(z.string()).optional(),
  /** Its ids of refunds may not be those that notifications use. */
  hasOwnPartIds: z.boolean().optional(),
  /** How long a refund that a file counts may yet be announced with no date but that of its sending. */
  refundGraceMs: z.number().optional(),
});
export type Terms = z.infer<typeof termsFormat>;

/** With neither records nor entries, the provider does not list the payment. */
export const officialFormat = termsFormat.extend({
  records: z.array(officialRecord),
  entries: z.array(paymentEntry),
  /** The rows about the payment in statements of other periods. */
  elsewhere: z.array(paymentEntry).optional(),
  /** Another record speaks for the payment itself, so only the rows' refunds and disputes count. */
  partsOnly: z.literal(true).optional(),
  /** What the payment's other gaps say of its refunds and disputes, and so is not counted again. */
  counted: z.array(claimFormat).optional(),
  /** The ids of the booked fees that the payment's other gaps correct, which it therefore says nothing about. */
  countedFees: z.array(z.string()).optional(),
  /** It was begun in one statement's days and paid in another's, and the other statement does not list it. */
  isUnlistedNextDoor: z.literal(true).optional(),
  /** Booked captures, refunds and disputes, as `kind:id`, that no record has listed, whatever their date. */
  sought: z.array(z.string()).optional(),
});
export type Official = z.infer<typeof officialFormat>;
