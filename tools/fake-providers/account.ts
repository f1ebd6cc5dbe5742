import type { RequestListener } from "node:http";
import type { SimulatedNotification } from "@/lib/providers/sampling/notification";
import type { SimulatedObject } from "@/lib/providers/sampling/official";

/** One merchant's account at a fake provider. */
export interface FakeAccount {
  listener: RequestListener;
  /** A source's `api`, without the address at which `listener` is served. */
  credentials: { key: string; clientId?: string; pointId?: string };
  /** Those of a source that makes full use of it. */
  settings?: Record<string, unknown>;
  /** What it has on record, read afresh at each call. Add a story's `objects` here. */
  objects: SimulatedObject[];
  /** The file that finance downloads for a range, where a pull does not check a day. */
  statement?(range: { from: Date; to: Date }): string;
  /** Its balance just before a time, by currency, for finance to state. Without it, that is pulled. */
  closingBalance?(at: Date): Record<string, string>;
  /** Where a notification names the provider's own address, as that of a certificate. */
  readdress?(notification: SimulatedNotification, baseUrl: string): SimulatedNotification;
}

/** `secret` is the source's. */
export type OpenAccount = (given: { secret: string; now: () => Date }) => FakeAccount;
