// How a provider sends its notifications, so that a handler which was written for it can be served in its place.
import type { Mode } from "@/db/columns";
import type { PartFact, StatusFact } from "./facts";
import type { ApiAccess, Range } from "./records";

/** Header names are in lower case. */
export interface WireRequest {
  headers: Record<string, string>;
  body: Buffer;
}

export interface HandlerReply {
  status: number;
  contentType: string | undefined;
  body: string;
}

/** One thing that an official record showed, and that no notification had told. */
export interface Missed {
  /** 32 hexadecimal digits, the same whenever this change is composed. Make the notification's id from them. */
  seed: string;
  mode: Mode;
  /** That of the source's API access, if it has one. */
  pointId: string | null;
  payment: { externalId: string; reference: string | null; currency: string };
  /** A new status, or a capture, refund or dispute that moved or came back. Never a fee. */
  change: StatusFact | PartFact;
  /** The `type` and `record` of the `OfficialRecord`. A statement's rows have the type `record.statement_row`. */
  official: { type: string; record: unknown };
}

export interface Sender<Settings> {
  /**
   * The request as the provider would send it at `now` to a handler that holds `secret`. It is given a stored request,
   * without its `secretHeaders`, or a composed one. The body's bytes change only if a signature inside them must.
   * A scheme that can carry two signatures adds one by `previousSecret`.
   */
  sign(request: WireRequest, secret: string, now: Date, settings: Settings, previousSecret?: string): WireRequest;
  /** No secret of ours makes its signature, so `sign` changes nothing, and an endpoint cannot have its own secret. */
  cannotSign?(settings: Settings): boolean;
  /** Undefined if the provider takes this 2xx reply as an acknowledgement, else its rule, as in "200 acknowledges". */
  unmetRule(reply: HandlerReply, settings: Settings): string | undefined;
  /**
   * What the provider would have sent, unsigned, or nothing if that cannot be told. Once signed, each must verify, be
   * identified alike every time, and translate to the change. Absent if no handler would believe it.
   */
  compose?(missed: Missed, settings: Settings): WireRequest[];
  /** Where one body holds several notifications: a body with only this one. `externalId` is as stored. */
  alone?(body: Buffer, externalId: string): Buffer;
  /** One body holds several notifications and cannot be split, so it is passed on once for all of them. */
  isWholeBatch?(settings: Settings): boolean;
  /** A call only means "fetch it again", so no call says the same as another. */
  everyCallIsNews?: true;
  /** The mode that a body states, even one that `translate` ignores. */
  modeOf?(body: Buffer): Mode | undefined;
  /** A notification that any handler passes over, unsigned, to test an endpoint with. */
  harmless?(seed: string, mode: Mode, now: Date): WireRequest;
  /** The provider's own list of the notifications that it has made, which is better than composing them. */
  archive?: {
    keepsMs: number;
    /** Pages of them, unsigned, newest first. `account` is a connected one, or null. Throws `ApiFailure`. */
    list(access: ApiAccess, range: Range, account: string | null): AsyncIterable<WireRequest[]>;
  };
}
