import { sumOf } from "@/lib/kernel/money/amount";
import type { PartFact, RefundTotalFact, StatusFact } from "@/lib/providers/contract/facts";
import { happenedAt, stateOf, type History, type Said } from "./history";

/** Something that is booked from an official record alone. */
export interface Untold {
  fact: StatusFact | PartFact | RefundTotalFact;
  record: Said;
}

/**
 * What has happened from `start` on that none of the provider's notifications has said, in the order of telling.
 * A corrected amount is not among it: a second "paid" would ship the order again.
 */
export function findUntold(history: History, start: number): Untold[] {
  const told = stateOf(history, (fact, by) => by.isWebhook || happenedAt(fact) < start);
  const booked = stateOf(history);
  const recorded = history.said.flatMap((record) =>
    record.news.facts.flatMap((fact): Untold[] =>
      record.isWebhook || fact.kind === "detail" || fact.kind === "fraud_warning" || happenedAt(fact) < start
        ? []
        : [{ fact, record }],
    ),
  );
  const partsOf = (kind: PartFact["kind"]) =>
    booked.parts.flatMap(({ id, moved, ...part }) => {
      if (part.kind !== kind) return [];
      const before = told.parts.find((other) => other.kind === kind && other.id === id);
      if (moved === (before?.moved ?? false)) return [];
      return recorded.findLast(({ fact }) => fact.kind === kind && fact.id === id && fact.moved === moved) ?? [];
    });

  const untold: Untold[] = [];
  const isNewStatus = booked.status !== told.status && booked.status !== "pending";
  const status =
    isNewStatus && recorded.findLast(({ fact }) => fact.kind === "status" && fact.status === booked.status);
  if (status) untold.push(status);
  else if (booked.received !== told.received) untold.push(...partsOf("capture"));
  if (booked.refunded !== told.refunded) {
    const refunds = partsOf("refund");
    const heard = sumOf(told.parts.map(({ kind, moved, amount }) => (kind === "refund" && moved ? amount : 0n)));
    const total = recorded.findLast(({ fact }) => fact.kind === "refund_total");
    untold.push(...(refunds.length === 0 && total && heard < booked.refunded ? [total] : refunds));
  }
  if (booked.disputed !== told.disputed) untold.push(...partsOf("dispute"));
  return untold;
}
