// Calls to the provider after a delivery. The arrival is stored first, and the answer is kept as evidence.
import type { Arrival, Receiver, StoredNotification } from "./provider";
import type { ApiAccess } from "./records";

/** What a provider answered. `verify`, `identify` and `translate` are given it, and so stay pure. */
export interface Answer {
  body: Buffer;
  /** When the call began, so what it says held at least until then. */
  at: Date;
}

/** Its `fetch` fails at the call's deadline. `key` is empty if the source has no credentials. */
export interface CallAccess extends ApiAccess {
  /** Every secret that the source accepts now, for a call that must be signed as its notification was. */
  secrets: string[];
}

/**
 * How one call ended. It is made once, with no retries of its own: after any error it is made again later, and
 * after `CallFailed` no sooner than that asks.
 */
export type CallResult =
  /** `note` is a sentence for the timeline. */
  | { body: Buffer; note: string }
  /** The provider knows no such thing, as a sentence. */
  | { unknown: string };

/** The message is shown, and holds no secret. */
export class CallFailed extends Error {
  constructor(
    message: string,
    /** The provider asks for no calls for this long, so all of the source's calls rest. */
    readonly restMs?: number,
  ) {
    super(message);
  }
}

/** The provider is well, and refuses this one subject without saying that it has no such thing. */
export class SubjectRefused extends CallFailed {}

/**
 * For a request that cannot be believed until something is fetched: the record that an unsigned call names, or the
 * certificate of a signature. Such a request is acknowledged and held. It is no notification yet, so it takes no
 * delivery identity and is passed to nobody.
 *
 * `verify` is called twice. Without `arrival.answer` it refuses what it can, such as a certificate on another host,
 * and nothing is fetched. With the answer it decides, and the request becomes a notification or a rejection.
 */
export interface Proof<Settings> {
  /** What to fetch, in at most 500 characters, or undefined if `verify` alone is enough. Equal subjects share a call. */
  subjectOf(arrival: Arrival, settings: Settings, receiver: Receiver): string | undefined;
  fetch(access: CallAccess, subject: string): Promise<CallResult>;
  /**
   * Set for a certificate: its answer also serves the requests of this long after it, which are verified at once. It is
   * given to `verify` alone, and an `unknown` one is asked for again. Otherwise an answer serves only requests that came
   * before its call began, `identify` and `translate` are given it too, and `unknown` rejects them.
   */
  keepsMs?: number;
  /** `verify` checks the sender before the call, so an `unknown` record is probably late, and is asked for again. */
  knowsSender?(settings: Settings): boolean;
  /** The subjects that the provider made last, in one call. In a flood of made-up ones, these go first. */
  listRecent?(access: CallAccess): Promise<string[]>;
}

/** What `translate` returns beside its facts while it lacks an answer. The facts are booked meanwhile. */
export interface Ask {
  /** What it waits for, as a sentence. */
  why: string;
  /** This long after its arrival it becomes an exception, and the calls go on. */
  overdueMs: number;
  /** Money is lost unless somebody acts, so that exception is urgent. */
  urgent?: boolean;
}

/**
 * For a verified notification whose `translate` returns `ask`: a confirmation, or a fetch of what its body lacks. Once
 * the call gives a body, the notification is translated again with `answer`. An `unknown` is asked for again.
 * `triedBefore` says that an earlier call may have reached the provider, so one that is not safe to repeat looks first.
 */
export type FollowUp = (
  access: CallAccess,
  notification: StoredNotification,
  history: { triedBefore: boolean },
) => Promise<CallResult>;
