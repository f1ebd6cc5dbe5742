// What each journal type of Adyen's settlement details report means here.
import { plainWord } from "@/lib/kernel/tables/sheet";
import type { Subject } from "../contract/row-types";

export interface JournalType {
  /** `carry` only takes a balance from one batch into the next. */
  subject: Subject | "carry";
  /** As the notifications rank this state of the part. */
  stage?: number;
  instalment?: true;
}

const JOURNAL_TYPES: Record<string, JournalType> = {
  Settled: { subject: "capture" },
  SettledBulk: { subject: "capture" },
  SettledInstallment: { subject: "capture", instalment: true },
  SuspendInstallment: { subject: "capture", instalment: true },
  SettledReversed: { subject: "capture" },
  CaptureFailed: { subject: "capture" },

  Refunded: { subject: "refund", stage: 0 },
  RefundedBulk: { subject: "refund", stage: 0 },
  RefundedInstallment: { subject: "refund", stage: 0, instalment: true },
  RefundedReversed: { subject: "refund", stage: 1 },
  RefundFailed: { subject: "refund", stage: 1 },
  RefundNotCleared: { subject: "refund", stage: 1 },
  RefundNotProcessed: { subject: "refund", stage: 1 },

  Chargeback: { subject: "dispute", stage: 1 },
  ChargebackReversed: { subject: "dispute", stage: 2 },
  SecondChargeback: { subject: "dispute", stage: 3 },

  Fee: { subject: "fee" },
  InvoiceDeduction: { subject: "fee" },
  MiscCosts: { subject: "fee" },
  PaymentCost: { subject: "fee" },
  SettleCost: { subject: "fee" },
  AuthorisationSchemeFee: { subject: "fee" },

  MerchantPayout: { subject: "payout" },
  BankInstructionReturned: { subject: "payout" },
  MatchedStatement: { subject: "funding" },
  MerchantPayin: { subject: "funding" },
  MerchantPayinReversed: { subject: "funding" },
  DepositCorrection: { subject: "reserve" },
  ReserveAdjustment: { subject: "reserve" },
  PaidOut: { subject: "platform_transfer" },
  PaidOutReversed: { subject: "platform_transfer" },
  XASTransfer: { subject: "platform_transfer" },
  InternalCompanyPayout: { subject: "adjustment" },
  ManualCorrected: { subject: "adjustment" },
  EpaPaid: { subject: "adjustment" },
  Balancetransfer: { subject: "carry" },
};

const BY_WORD = new Map(
  Object.entries(JOURNAL_TYPES).flatMap(([name, meaning]) => {
    const word = plainWord(name);
    return [name, word].map((written) => [written, { ...meaning, word }]);
  }),
);

/** With the type's name as the ids of its fees and movements spell it. */
export const journalType = (written: string) => BY_WORD.get(written) ?? BY_WORD.get(plainWord(written));
