import type { Context } from "@/lib/context";
import type { OfficialRecord } from "@/lib/providers/records";
import { holdBookings, unbookedMovements } from "../bookings";
import type { Terms } from "../compare/sides";
import type { Job } from "./lease";
import type { Summary } from "./summary";

/** What is known of the official records once they are all staged. */
export interface Gathered extends Pick<Summary, "layout" | "notes" | "cannotCheck"> {
  terms: Terms;
  /** Some rows name a charge as well as its payment. */
  hasAliases: boolean;
  /** Asks the provider for a payment that its list left out. */
  lookUp?(externalId: string): Promise<OfficialRecord | undefined>;
}

/** Other providers send only the events that a person has subscribed to. */
const SEND_EVERY_STATUS = new Set(["paymentic"]);

export const termsOf = ({ run, source }: Job, asOf: number): Terms => ({
  origin: run.fileId ? "file" : "pull",
  from: run.from.getTime(),
  to: run.to.getTime(),
  asOf,
  announcesUnpaid: SEND_EVERY_STATUS.has(source.provider),
});

export async function holdMovements(ctx: Context, job: Job, records: OfficialRecord[]): Promise<void> {
  const unbooked = await unbookedMovements(ctx, job.source, records);
  await holdBookings(ctx, job.run.id, unbooked);
  job.tally.addBookings(
    unbooked,
    unbooked.flatMap(({ reading }) => reading.movements ?? []),
  );
}
