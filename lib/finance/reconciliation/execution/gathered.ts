import type { Terms } from "@/db/formats/official";
import type { Summary } from "@/db/formats/reconciliation";
import type { OfficialRecord } from "@/lib/providers/contract/records";
import { providerOf } from "@/lib/providers/registry";
import type { Naming } from "../compare/sift";
import type { Job } from "../runs/lease";
import type { FileReading } from "./file-reading";

/** What is known of the official records once they are all staged. */
export interface Gathered extends Pick<Summary, "layout" | "notes" | "cannotCheck">, Naming {
  terms: Terms;
  /** Absent for a pull. */
  file?: FileReading;
  /** The provider's list may lack what happened after this time. */
  listedUntil?: number;
  /** Only payments that are known here were asked for, so one that was never heard of could not be found. */
  onlyKnown?: boolean;
  /** Whether the records could not have had a payment, which is then not missing from them. */
  cannotHave?(externalId: string): boolean;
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
