import type { Micros } from "@/db/micros";
import type { TopUp } from "@/db/schema/wallets-top-ups";
import { ApiFailure, type ApiAccess, type OfficialRecord } from "./records";

export interface Decline {
  code: string;
  reason: string;
  /** Trying the same payment method later is pointless, or against the card network's rules. */
  permanent: boolean;
  /** The cause lies in the merchant's account, so it says nothing about this payment method. */
  ofAccount?: boolean;
}

/** The processor does not accept the source's API key, so no top-up of the source can be sent or looked up. */
export class KeyRefused extends ApiFailure {}

/** What a processor holds for one top-up. */
export interface Charge {
  externalId: string;
  key: string;
  /** A `failed` charge can still be completed by the customer; a `canceled` one cannot. */
  state: "processing" | "succeeded" | "failed" | "canceled";
  createdAt: Date;
  decline?: Decline;
  /** The charge as a record for the inbox, through which all money goes. */
  official: OfficialRecord;
}

/** Each call throws when its outcome is unknown. */
export interface ProcessorCalls {
  /** Sends the stored parameters under the top-up's key. `refused` means that no charge exists or ever will. */
  charge(topUp: TopUp): Promise<Charge | { refused: Decline }>;
  /** The top-up's own charge if its id is known, else the charges for its wallet that were made from `since` on. */
  lookUp(topUp: TopUp, since: Date): Promise<Charge[]>;
  /** Gives the charge as it then stands, which is not canceled if it has succeeded meanwhile. */
  cancel(topUp: TopUp, charge: Charge): Promise<Charge>;
}

export type Order = Pick<TopUp, "id" | "walletId" | "amount" | "currency" | "customer" | "paymentMethod"> & {
  walletReference: string;
};

/** The part of a provider that can charge a saved payment method. */
export interface Processor<Access = ApiAccess> {
  /** How long after its first use a key is sure to be remembered. */
  keyLifeMs: number;
  /** The least that can be charged that is not less than `amount`. */
  chargeable(amount: Micros, currency: string): Micros;
  /** `settings` is the source's own options. */
  parameters(order: Order, settings: Record<string, unknown>): object;
  connect(access: Access): ProcessorCalls;
}

export const roundUp = (amount: Micros, unit: Micros): Micros => ((amount + unit - 1n) / unit) * unit;

/** The processor did nothing, and asks for fewer calls. */
export class RateLimited extends Error {}
