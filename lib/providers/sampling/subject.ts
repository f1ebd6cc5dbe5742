import type { SignedRequest, SimulatedNotification } from "./notification";
import type { SimulatedObject } from "./official";

/** What the conformance suite and the fuzz tests need. They find `subjects` in each provider's `conformance.ts`. */
export interface Subject {
  provider: string;
  settings?: Record<string, unknown>;
  /** The notifications of a payment of 12.50 EUR. */
  paid(id: string): SimulatedNotification[];
  /** Those of a refund of 2.50 EUR. */
  refunded?(id: string): SimulatedNotification[];
  /** Signs any bytes, where a scheme can. */
  signed?: (body: string | Buffer, like?: SignedRequest) => SimulatedNotification;
  /** Where a scheme signs fields and not bytes: a request like this one, with an odd value put in before the signing. */
  signedOdd?(like: SignedRequest, spoil: <Fields extends object>(fields: Fields) => Fields): SimulatedNotification;
  /** What its fake holds once those have happened, for a provider that is called after a delivery. */
  records?(id: string): SimulatedObject[];
  /** Replaces members of the `Missed` from which such a payment is composed. */
  missed?: object;
  /** A shared token vouches for the sender alone. */
  signsContent?: false;
  books?: false;
}
