import type { Micros } from "@/db/micros";
import type { Source } from "@/db/schema/sources";
import type { TopUp } from "@/db/schema/wallets-top-ups";
import type { Context } from "@/lib/context";
import type { Reading } from "@/lib/payments/facts";

export interface Decline {
  code: string;
  reason: string;
  /** Trying the same payment method later is pointless, or against the card network's rules. */
  permanent: boolean;
}

/** What a processor holds for one top-up. */
export interface Charge {
  externalId: string;
  key: string;
  /** A `failed` charge can still be completed by the customer; a `canceled` one cannot. */
  state: "processing" | "succeeded" | "failed" | "canceled";
  createdAt: Date;
  decline?: Decline;
  /** For the inbox, through which all money goes. */
  official: { recordId: string; type: string; record: object; reading: Reading };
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

export type Order = Pick<TopUp, "id" | "walletId" | "amount" | "currency" | "customer" | "paymentMethod">;

/** The part of a provider that can charge a saved payment method. */
export interface Processor {
  /** How long after its first use a key is sure to be remembered. */
  keyLifeMs: number;
  /** The least that can be charged that is not less than `amount`. */
  chargeable(amount: Micros, currency: string): Micros;
  parameters(order: Order): object;
  connect(ctx: Context, source: Source): ProcessorCalls;
}

export const roundUp = (amount: Micros, unit: Micros): Micros => ((amount + unit - 1n) / unit) * unit;
