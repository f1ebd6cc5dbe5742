// What the threads of a rival agree on.
import type { Incoming } from "@/lib/intake/inbox/store";

export interface Design {
  queue: "graphile-worker" | "pg-boss";
  /** One commit and one job for each group of notifications, in place of each notification. */
  isGrouped: boolean;
}

/** What the worker is told after a commit: notifications that it need not read back, and their bodies joined. */
export interface Handover {
  items: (Omit<Incoming, "body"> & { bodyBytes: number })[];
  bodies: Uint8Array;
}

/** As on graphile-worker's own page about performance. */
export const CONCURRENCY = 24;

/** Quittance's own. */
export const GROUP_LIMITS = {
  maxItems: 500,
  maxBatchWeight: 4 * 2 ** 20,
  maxQueueWeight: 64 * 2 ** 20,
  weigh: ({ body }: { body: Buffer }) => body.length,
};

/** The job is the lease. So a notification is stored as leased, and is spared the update with which Quittance claims it. */
export const JOB_LEASE = "00000000-0000-4000-8000-000000000000";
