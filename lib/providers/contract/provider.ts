import type { z } from "zod";
import type { Mode } from "@/db/columns";
import type { Headers, Reply } from "@/lib/kernel/http";
import type { Samples } from "../sampling/teller";
import type { ProviderApi } from "./api";
import type { Answer, Ask, FollowUp, Proof } from "./calls";
import type { Reading } from "./facts";
import type { Layout } from "./layout";
import type { Processor } from "./processor";
import type { RecordsApi } from "./records";
import type { Sender } from "./sender";

export interface Arrival {
  headers: Headers;
  body: Buffer;
  /** Freshness is judged against this, so that a rejection can be verified again later. */
  receivedAt: Date;
  /** What was fetched to prove it. See `Proof`. */
  answer?: Answer;
}

/** The source that a request came to. */
export interface Receiver {
  mode: Mode;
  /** The address that was set for its API, if it is not the provider's usual one. */
  apiBaseUrl: string | null;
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
  /** What its proof or its follow-up fetched. */
  answer?: Answer;
}

/** Text in a reading need not be storable: the inbox sees to that. */
export type Translation = (Reading & { mode?: Mode; ask?: Ask }) | { ignored: string };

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

/** One of a provider's records, by the provider's ids. */
export interface LinkedRecord {
  kind: "payment" | "refund" | "dispute" | "payout" | "customer";
  externalId: string;
  /** Of a refund or a dispute, for a dashboard that shows it on its payment's page. */
  paymentExternalId?: string;
  mode: Mode;
  /** The connected account that holds it. */
  account?: string | null;
}

/** For payments that are booked on an authorisation whose facts are `unproven`. */
interface CaptureDoubt<Settings> {
  /** The type of that authorisation's notification. */
  type: string;
  /** The type that states what was captured, if there is one. A source that is never sent it is not doubted. */
  provedBy?: string;
  arises(settings: Settings): boolean;
  /** Why less may have come, and what to do, in sentences. */
  cause: string;
}

/** Only `api`, `proof`, `followUp`, `records` and `processor` call the provider; the rest is pure. `Settings` is the source's own options. */
export interface Provider<Settings = Record<string, unknown>> {
  title: string;
  /** Fills in defaults for `{}`. */
  settings: z.ZodType<Settings>;
  /** For the guided form. */
  guide: {
    secret: string;
    steps: string[];
    events: string[];
    /** The provider's own name for the secret. */
    secretLabel?: string;
    /** When a source needs further keys, if it ever does. */
    furtherKeys?: string;
    /** What Quittance cannot check with this provider, in sentences for the source's page. */
    limits?: string[];
  };
  /** A source may have none, and `verify` is then given the empty text. */
  secretIsOptional?: boolean;
  /** How long the provider goes on retrying. */
  retryHorizonMs(settings: Settings): number;
  /** Headers that are credentials, and so are not stored with a receipt. */
  secretHeaders(settings: Settings): string[];
  /** What is wrong with a secret's form, if anything. */
  checkSecret(secret: string, settings: Settings, mode: Mode): string | undefined;
  /** Why the sender is not believed, or undefined if it is. It is tried with each of the source's secrets. Never throws. */
  verify(arrival: Arrival, secret: string, settings: Settings, receiver: Receiver): string | undefined;
  /** At least one identity for any verified request, however invalid. Never throws. */
  identify(arrival: Arrival, settings: Settings): Identity[];
  acknowledge(settings: Settings): Reply;
  /** Speaks in its place, to an endpoint with the format `provider`. */
  sender: Sender<Settings>;
  samples: Samples<Settings>;
  /** Throws `InvalidData`. */
  translate(notification: StoredNotification, settings: Settings): Translation;
  /** For an official record that needs the `followUp` too: it is then read as this says, and not by its own facts. */
  translateRecord?(record: StoredNotification, settings: Settings): Translation | undefined;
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
  /** Its records may give a payment another id than its events do. */
  recordIdsMayDiffer?: true;
  captureDoubt?: CaptureDoubt<Settings>;
  /** The https address of a record in the provider's dashboard, or undefined if it has no page there. */
  dashboardUrl?(record: LinkedRecord, settings: Settings): string | undefined;
  /** Its own exports, which are read without a mapping. The first whose required headers a file has is taken. */
  layouts?: Layout[];
  /** Undefined if Quittance calls no API for a source with these settings. */
  api?(settings: Settings): ProviderApi | undefined;
  proof?: Proof<Settings>;
  followUp?: FollowUp;
  records?: RecordsApi;
  /** Charges a saved payment method, for top-ups. */
  processor?: Processor;
}
