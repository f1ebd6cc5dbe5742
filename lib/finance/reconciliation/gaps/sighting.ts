import type { Official } from "@/db/formats/official";
import type { Gap, GapKind } from "@/db/schema/reconciliation";
import { PROCESSING_FEE_ID } from "@/lib/providers/toolkit/fees";
import { judge } from "../compare/judge";
import { GAP_TITLES } from "../titles";
import { describeGap, kindsOf, type Case, type Described } from "./describe";

/** What one official record, or its absence, shows about one payment, movement or file. */
export interface Sighting {
  externalId: string;
  /** The payment's other ids. A record that gave only one of those may have found it missing already. */
  aliases?: string[];
  origin: Gap["origin"];
  described: Described[];
  /** The kinds of gap that it could have shown. An earlier one of these that it does not show has healed. */
  clears: readonly GapKind[];
  /** For a file, the ids of the fees that its rows state. */
  fees?: string[];
  reconciliationId: string;
  missed: boolean;
  /** For a recheck, the one gap that it is about. Its official record says nothing about the payment's other gaps. */
  recheckOf?: Gap;
  /** Why a gap heals by it, if not because both sides agree. */
  because?: string;
  /** Compares only the refunds and disputes in a file's rows about the same payment. */
  comparePartsOf?(official: Official): Described[];
}

const ABOUT_LISTING: readonly GapKind[] = [
  "missing_at_provider",
  "capture_unlisted",
  "refund_unlisted",
  "dispute_unlisted",
];

function describeParts({ source, externalId, ours }: Case, rows: Official): Described[] {
  const official = { ...rows, partsOnly: true as const };
  const verdict = judge(source, externalId, official, ours);
  return verdict.gap ? [describeGap(verdict.gap, { source, externalId, official, ours, verdict })] : [];
}

function aliasesOf({ externalId, official: { entries, records }, verdict }: Case): string[] {
  if (!verdict.theirs?.status) return [];
  const ids = [...entries.map(({ alias }) => alias), ...records.flatMap(({ reading }) => reading.payment?.aliases)];
  return ids.filter((id): id is string => id !== undefined && id !== externalId);
}

const feesIn = ({ entries }: Official): string[] =>
  entries.flatMap(({ fee, feeId = PROCESSING_FEE_ID }) => (fee === undefined ? [] : feeId));

/** Describes the gaps beforehand, so that the transaction which records them has little to compute. */
export function sightingOf(found: Case, reconciliationId: string, missed: boolean): Sighting {
  const { externalId, official, verdict } = found;
  return {
    externalId,
    aliases: aliasesOf(found),
    origin: official.origin,
    described: kindsOf(verdict).map((kind) => describeGap(kind, found)),
    clears: verdict.excuse ? verdict.checked.filter((kind) => ABOUT_LISTING.includes(kind)) : verdict.checked,
    fees: official.origin === "file" ? feesIn(official) : undefined,
    reconciliationId,
    missed,
    comparePartsOf: (rows) => describeParts(found, rows),
    because: verdict.gap && `It became another gap: ${GAP_TITLES[verdict.gap].toLowerCase()}.`,
  };
}

/** A file is a person's word, so it neither closes nor restates a gap that the provider's API showed. */
export const outranks = (gap: Gap, { origin }: Sighting): boolean =>
  !gap.healed && gap.origin === "pull" && origin === "file";

export const shows = ({ described }: Sighting, kind: GapKind): boolean => described.some((gap) => gap.kind === kind);

export function hasHealed(gap: Gap, sighting: Sighting): boolean {
  const { clears, fees, recheckOf } = sighting;
  if (gap.healed) return false;
  if (gap.externalId !== sighting.externalId) return !outranks(gap, sighting);
  if (shows(sighting, gap.kind)) return false;
  if (recheckOf) return recheckOf.id === gap.id;
  // The fee of a later refund says nothing of the payment's own.
  if (gap.kind === "fee_differs" && fees && feesIn(gap.official).some((id) => !fees.includes(id))) return false;
  return clears.includes(gap.kind) && !outranks(gap, sighting);
}

/** The sighting closes a file's gap, or states it anew. */
export const displaces = (gap: Gap, sighting: Sighting): boolean =>
  gap.origin === "file" &&
  !gap.healed &&
  !sighting.recheckOf &&
  (hasHealed(gap, sighting) || shows(sighting, gap.kind));

const ABOUT_THE_PAYMENT: readonly GapKind[] = ["missing_here", "status_differs", "currency_differs", "amount_differs"];

/**
 * A payment's one gap holds all that its record says. When a record that says less takes the place of a file's, or
 * outranks it, the refunds and disputes that only the file states become a gap of their own.
 */
export function withPartsKept(sighting: Sighting, earlier: Gap[]): Sighting[] {
  const { externalId, described, clears } = sighting;
  const comparePartsOf = (official: Official) => sighting.comparePartsOf?.(official) ?? [];
  const ofThePayment = earlier.filter(({ kind }) => ABOUT_THE_PAYMENT.includes(kind));
  const outranked = described.find(({ kind }) =>
    ofThePayment.some((gap) => gap.kind === kind && outranks(gap, sighting) && !gap.official.statesRefunds),
  );
  if (outranked) return [{ ...sighting, described: [...described, ...comparePartsOf(outranked.official)] }];
  const kept = ofThePayment
    .filter((gap) => displaces(gap, sighting))
    .map(({ official, reconciliationId }): Sighting => {
      const parts = comparePartsOf(official).filter(({ kind }) => !clears.includes(kind));
      return { externalId, origin: "file", described: parts, clears: [], reconciliationId, missed: false };
    });
  return [sighting, ...kept];
}
