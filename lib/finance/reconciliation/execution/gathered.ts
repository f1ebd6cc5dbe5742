import type { Terms } from "@/db/formats/official";
import type { Summary } from "@/db/formats/reconciliation";
import type { Context } from "@/lib/kernel/context";
import type { OfficialRecord } from "@/lib/providers/contract/records";
import { providerOf } from "@/lib/providers/registry";
import { holdBookings } from "../runs/bookings";
import type { Job } from "../runs/lease";
import { unbookedMovements } from "../runs/unbooked-movements";

/** What is known of the official records once they are all staged. */
export interface Gathered extends Pick<Summary, "layout" | "notes" | "cannotCheck"> {
  terms: Terms;
  /** Some rows name a charge as well as its payment. */
  hasAliases: boolean;
  /** Asks the provider for a payment that its list left out. */
  lookUp?(externalId: string): Promise<OfficialRecord | undefined>;
}

export const termsOf = ({ run, source }: Job, asOf: number): Terms => ({
  origin: run.fileId ? "file" : "pull",
  from: run.from.getTime(),
  to: run.to.getTime(),
  asOf,
  announcesUnpaid: providerOf(source).announcesUnpaid ?? false,
});

export async function holdMovements(ctx: Context, job: Job, records: OfficialRecord[]): Promise<void> {
  const unbooked = await unbookedMovements(ctx, job.source, records);
  await holdBookings(ctx, job.run.id, unbooked);
  job.tally.addBookings(
    unbooked,
    unbooked.flatMap(({ reading }) => reading.movements ?? []),
  );
}
