import type { z } from "zod";
import type { Mode } from "@/db/columns";
import type { Headers, Reply } from "@/lib/kernel/http";
import type { Reading } from "./facts";
import type { Layout } from "./layout";
import type { Processor } from "./processor";
import type { RecordsApi } from "./records";

export interface Arrival {
  headers: Headers;
  body: Buffer;
  /** Freshness is judged against this, so that a rejection can be verified again later. */
  receivedAt: Date;
}

export interface Identity {
  /** The provider's id for the message. If an invalid one has none, a hash of its bytes stands in. */
  externalId: string | undefined;
  type: string | undefined;
  sentAt: Date | undefined;
  /** The business content, without what changes when the provider sends it again. */
  content: string | Buffer;
}

export interface StoredNotification {
  /** Tells which item is meant, where one body holds several. It has been through `storableId`. */
  externalId: string;
  type: string;
  body: Buffer;
  /** Those of its first receipt, for a provider that `readsHeaders`. Gone once the body has expired. */
  headers?: Headers;
  /** The provider's send time, else the time of arrival. */
  sentAt: Date;
}

/** Text in a reading need not be storable: the inbox sees to that. */
export type Translation = (Reading & { mode?: Mode }) | { ignored: string };

/** A notification that matters cannot be read. The message names the field. */
export class InvalidData extends Error {
  /** Set where the amount and the currency could be read all the same. The amount is a plain decimal. */
  atRisk?: { amount: string; currency: string };

  constructor(
    message: string,
    /** The same for every notification with this fault, whatever its values, so that they form one group. */
    readonly fault: string = message,
  ) {
    super(message);
  }
}

/** Only `records` and `processor` call the provider; the rest is pure. `Settings` is the source's own options. */
export interface Provider<Settings = Record<string, unknown>> {
  title: string;
  /** Fills in defaults for `{}`. */
  settings: z.ZodType<Settings>;
  /** For the guided form. */
  guide: { secret: string; steps: string[]; events: string[] };
  /** How long the provider goes on retrying. */
  retryHorizonMs(settings: Settings): number;
  /** Headers that are credentials, and so are not stored with a receipt. */
  secretHeaders(settings: Settings): string[];
  /** What is wrong with a secret's form, if anything. */
  checkSecret(secret: string, settings: Settings): string | undefined;
  /** Why the sender is not believed, or undefined if it is. Never throws. */
  verify(arrival: Arrival, secret: string, settings: Settings): string | undefined;
  /** At least one identity for any verified request, however invalid. Never throws. */
  identify(arrival: Arrival, settings: Settings): Identity[];
  acknowledge(settings: Settings): Reply;
  /** Throws `InvalidData`. */
  translate(notification: StoredNotification, settings: Settings): Translation;
  /** The name of the provider that a mapping describes. */
  titleOf?(settings: Settings): string | undefined;
  /** Recorded with each attempt, where the translation is the user's own mapping. */
  mappingVersion?(settings: Settings): number;
  /** `translate` is given the headers of the first receipt, which otherwise are not read. */
  readsHeaders?: boolean;
  /** It announces every payment that ends unpaid, whatever events the account has subscribed to. */
  announcesUnpaid?: boolean;
  /** Its records list payouts and account fees, so a person's entry would count them twice. */
  reportsMovements?: boolean;
  /** Whether an id only stands in for a payment's own, as a charge's does for its PaymentIntent's. */
  isProvisionalId?: (externalId: string) => boolean;
  /** Its own exports, which are read without a mapping. The first whose required headers a file has is taken. */
  layouts?: Layout[];
  records?: RecordsApi;
  /** Charges a saved payment method, for top-ups. */
  processor?: Processor;
}
