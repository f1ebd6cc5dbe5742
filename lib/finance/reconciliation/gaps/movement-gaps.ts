// Gaps about a payout, an account fee or another movement that belongs to no payment.
import type { EarlierFigure } from "@/db/formats/movements";
import type { Official, OfficialRecord, Terms } from "@/db/formats/official";
import { toMicros } from "@/db/micros";
import type { Movement } from "@/db/schema/movements";
import type { Gap } from "@/db/schema/reconciliation";
import { hasOtherMoney } from "@/lib/books/movements/load";
import { spellAmount } from "@/lib/kernel/money/amount";
import { sumsOfCorrection } from "../sums";
import { describePlainGap, type Described } from "./describe";
import type { Sighting } from "./sighting";

export const MOVEMENT_GAPS = ["movement_differs", "movement_unlisted"] as const;
type MovementGap = (typeof MOVEMENT_GAPS)[number];

export const isAboutMovement = (gap: Gap): gap is Gap & { kind: MovementGap } =>
  MOVEMENT_GAPS.some((kind) => kind === gap.kind);

/** What a record that leaves a movement out says of it: that it never was, or is as it was before a correction. */
export function absenceOf({ externalId: id, kind, currency, at }: Movement, earlier?: EarlierFigure): OfficialRecord {
  const movement = earlier
    ? {
        id,
        kind: earlier.kind,
        currency: earlier.currency,
        amount: earlier.amount,
        at: earlier.at,
        memo: "As before its correction",
      }
    : { id, kind, currency, amount: "0", at: at.getTime(), memo: "Listed by no official record" };
  return { recordId: id, type: "record.unlisted", record: { id, listed: false }, reading: { movements: [movement] } };
}

export function describeMovementGap(kind: MovementGap, official: Official, booked: Movement): Described[] {
  const stated = official.records[0]?.reading.movements?.[0];
  if (!stated || !hasOtherMoney(booked, stated)) return [];
  const who = official.origin === "file" ? "the file" : "the provider";
  const name = `The ${booked.kind} ${booked.externalId}`;
  const ours = spellAmount(booked.amount, booked.currency);
  const { currency } = stated;
  const leaves = toMicros(stated.amount);
  const theirs = spellAmount(leaves, currency);
  const isOmitted = kind === "movement_unlisted" && leaves === 0n;
  const cause = isOmitted
    ? `${name} is booked here with ${ours}, and ${official.origin === "file" ? "no statement lists" : "the provider does not list"} it.`
    : kind === "movement_unlisted"
      ? `${name} was corrected from ${theirs} to ${ours} by a statement that no longer stands.`
      : `${name} is ${theirs} according to ${who}, and ${ours} here.`;
  const gap = describePlainGap(kind, booked.externalId, official, {
    cause,
    currency,
    amount: leaves - (booked.currency === currency ? booked.amount : 0n),
    at: stated.at,
    amounts: {
      ours: { amount: -booked.amount, currency: booked.currency },
      official: isOmitted ? null : { amount: -leaves, currency },
    },
  });
  return [{ ...gap, fix: sumsOfCorrection(booked, stated), seenRevision: booked.revision }];
}

/** `record` states this one movement. Without it, the movement is listed as it is booked. */
export function movementSighting(
  reconciliationId: string,
  terms: Terms,
  booked: Movement,
  found?: { kind: MovementGap; record: OfficialRecord },
): Sighting {
  const described = found
    ? describeMovementGap(found.kind, { ...terms, records: [found.record], entries: [] }, booked)
    : [];
  const clears = found?.kind === "movement_unlisted" ? [found.kind] : MOVEMENT_GAPS;
  return { externalId: booked.externalId, origin: terms.origin, described, clears, reconciliationId, missed: false };
}

/** The gap's record, dated so that it wins. */
export function overrulingMovement({ official, reconciliationId, seenRevision }: Gap, now: Date): OfficialRecord[] {
  return official.records.map(({ recordId, reading, ...record }) => {
    const movements = reading.movements?.map((one) => ({
      ...one,
      asOf: now.getTime() + 1,
      listedBy: reconciliationId,
    }));
    return { ...record, recordId: `${recordId}@${seenRevision}`, reading: { movements } };
  });
}
