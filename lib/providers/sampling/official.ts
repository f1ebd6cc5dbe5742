// What providers keep on their side, for reconciliation to compare with. Numbers are in hundredths.

export interface SimulatedTransaction {
  id: string;
  status: string;
  amount: string;
  currency?: string;
  commission?: string | null;
  externalReferenceId?: string | null;
  paymentMethod?: string;
  autoCapture?: boolean;
  isCaptured?: boolean;
  createdAt: string;
  paidAt?: string | null;
  refunds?: { id: string; status: string; amount: string; updatedAt?: string }[];
}

export type SimulatedObject = { id: string; object: string; created?: number } & Record<string, unknown>;

/** A row of a statement. One with no `id` is no payment's, as a payout is not. */
export interface SettlementRow {
  type: string;
  id?: string;
  partId: string;
  reference?: string;
  at: Date;
  currency: string;
  /** Negative when money leaves the balance. */
  gross: number;
  fee: number;
}

export interface OfficialRecords {
  /** For `paymenticApi`. */
  transactions?: SimulatedTransaction[];
  /** For the provider's fake, which tells them apart by `object`. */
  objects?: SimulatedObject[];
  /** For a statement. */
  settlements?: SettlementRow[];
}
