// A provider's own records, for reconciliation and look-ups.
import type { Mode } from "@/db/columns";
import type { OfficialRecord } from "@/db/formats/official";

export type { OfficialRecord };

/** What a provider's reader may need to know of the source's payments here. */
export interface KnownHere {
  /** The accounts that hold payments, or those that changed from `since` on. Null is the API key's own. */
  accounts(since?: Date): Promise<(string | null)[]>;
  accountOf(externalId: string): Promise<string | null>;
  referenceOf(externalId: string): Promise<string | null>;
  /** Those of these payments whose money came at or after a time. */
  paidSince(externalIds: string[], at: Date): Promise<Set<string>>;
}

export interface Credentials {
  key: string;
  clientId: string | null;
  pointId: string | null;
}

/** What it takes to call one source's API. */
export interface ApiAccess extends Credentials {
  baseUrl: string;
  /** Those of the source's further keys, as where each currency has a point of sale of its own. */
  further?: (Credentials & { name: string })[];
  mode: Mode;
  /** The source's own options. */
  settings: Record<string, unknown>;
  /** Refuses addresses that are not allowed, and follows no redirect. */
  fetch: typeof fetch;
  known?: KnownHere;
  now(): Date;
  /** Waits, to keep to a rate or to back off. */
  pause(ms: number): Promise<void>;
}

export interface Range {
  from: Date;
  /** Excluded. */
  to: Date;
}

/** The provider's API did not give what was asked. The message can be shown, and holds no secret. */
export class ApiFailure extends Error {}

export interface RecordsApi {
  /** What a pull cannot check, in sentences for the report. */
  cannotCheck: string[];
  /** Whether a payment's record states all its refunds and disputes, so that they can be compared. */
  statesRefunds: boolean;
  /** The movements that a pull lists in full. By default payouts and fees, if the provider `reportsMovements`. */
  listsMovements?: ("payout" | "fee")[];
  /** Where only one of the two books this source's fees, so that a day which the other has checked still lacks them. */
  feesComeFrom?: "pull" | "file";
  /** What differs for a source whose credentials or account can do less, such as having no `list` or no `balance`. */
  narrow?(source: Pick<ApiAccess, "pointId" | "settings">): Partial<RecordsApi>;
  /** How long a record may take to be listed. A daily pull waits that long, and no pull counts as checking that time. */
  lagMs?: number;
  /**
   * Pages of records, in no order: one for each payment that was created or paid, or whose money moved, in the range,
   * as it stands now; and those with only `movements`. It throws `ApiFailure` sooner than end short.
   * `knownCurrencies` gives the currencies of payments that are known here, which spares a call for each where the
   * provider's list leaves the currency out. Absent if the provider cannot list: a pull then asks for each payment
   * that is known here, and its days still need a statement.
   */
  list?(
    access: ApiAccess,
    range: Range,
    knownCurrencies?: (externalIds: string[]) => Promise<Map<string, string>>,
  ): AsyncIterable<OfficialRecord[]>;
  /** Undefined if the provider does not know it. */
  findPayment(access: ApiAccess, externalId: string): Promise<OfficialRecord | undefined>;
  /** Where refunds cannot be listed, and unfinished ones must be asked for singly. */
  findRefund?(access: ApiAccess, paymentExternalId: string, refundId: string): Promise<OfficialRecord | undefined>;
  /** The provider's own balance, now or as it stood at an earlier time, as a decimal by currency. */
  balance?(access: ApiAccess, at?: Date): Promise<Record<string, string>>;
}
