// The fields of the API's replies that the simulation reads.

export interface Exception {
  id: string;
  kind: string;
  status: "open" | "closed";
  cause: string;
  amount: string | null;
  currency: string | null;
  notificationId: string | null;
  paymentId: string | null;
  invoiceId: string | null;
  walletId: string | null;
}

export interface Gap {
  id: string;
  kind: string;
  externalId: string;
  amount: string;
  exception: { id: string };
}

export interface BookedPayment {
  id: string;
  externalId: string;
  reference: string | null;
  status: string;
  currency: string;
  received: string;
  refunded: string;
  disputed: string;
  fees: { amount: string }[];
  mergedInto: string | null;
  revision: number;
  paidAt: string | null;
}

/** A refund or a dispute. */
export interface BookedPart {
  paymentId: string;
  status: string;
  amount: string;
  moved: boolean;
}

export interface Posting {
  kind: string;
  debit: string;
  credit: string;
  amount: string;
  currency: string;
}

export interface Transfer extends Posting {
  externalId: string | null;
  effectiveAt: string;
  recordedAt: string;
}

export interface Invoice {
  id: string;
  status: string;
  paid: string;
  writtenOff: string;
  kept: string;
  outstanding: string;
  transfers: Transfer[];
}

export interface Decision {
  id: string;
  kind: string;
  amount: string | null;
  canReverse: boolean;
  proposalId: string | null;
  exceptionId: string | null;
  walletId: string | null;
}

export interface Outcome {
  proposalId: string | null;
}

/** What the merchant's app is sent. */
export interface Message {
  id: string;
  type: string;
  data: BookedPayment & Invoice & { source?: string; amount: string; paymentId?: string; walletId?: string };
}
