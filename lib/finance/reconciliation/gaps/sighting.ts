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
  /** The record, and a way to compare only the refunds and disputes of another about the same payment. */
  compared?: { official: Official; partsOf(other: Official): Described[] };
}

const ABOUT_LISTING: readonly GapKind[] = [
  "missing_at_provider",
  "capture_unlisted",
  "refund_unlisted",
  "dispute_unlisted",
];

function describeParts({ source, externalId, ours }: Case, rows: Official): Described[] {
  const official = { ...rows, partsOnly: true as const, counted: undefined, countedFees: undefined };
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
    compared: { official, partsOf: (other) => describeParts(found, other) },
    because: verdict.gap && `It became another gap: ${GAP_TITLES[verdict.gap].toLowerCase()}.`,
  };
}

/** A file is a person's word, so it neither closes nor restates a gap that the provider's API showed. */
export const outranks = (gap: Gap, { origin }: Sighting): boolean =>
  !gap.healed && gap.origin === "pull" && origin === "file";

export const shows = ({ described }: Sighting, kind: GapKind): boolean => described.some((gap) => gap.kind === kind);

/** Of these kinds, each record may have a gap of its own. */
export const isAboutParts = ({ kind }: Pick<Gap, "kind">): boolean => /^(refund|dispute)_/.test(kind);

/** One that a sighting shows anew has not, unless it is about refunds or disputes: a new gap then takes its place. */
export function hasHealed(gap: Gap, sighting: Sighting): boolean {
  const { clears, fees, recheckOf } = sighting;
  if (gap.healed) return false;
  if (gap.externalId !== sighting.externalId) return !outranks(gap, sighting);
  if (shows(sighting, gap.kind)) return isAboutParts(gap) && !recheckOf && !outranks(gap, sighting);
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
