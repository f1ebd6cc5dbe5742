// Deriving a payment reads all its facts. So one with very many is derived once for a batch, not once for each report.
import type { PaymentNews } from "@/lib/providers/contract/facts";
import type { Derived, Line } from "./derive";
import type { Dossier } from "./dossiers";

export const CROWD = 50;

export const isCrowded = ({ news }: Dossier): boolean => news.size > CROWD;

export interface Filed {
  notificationId: string;
  news: PaymentNews;
}

/** Tells which of several reports brought each change: the first that states it. */
export function authorsAmong(reports: Filed[]) {
  const firstToState = new Map<string, string>();
  for (const { notificationId, news } of reports.toReversed())
    for (const fact of news.facts) {
      if (fact.kind === "status") firstToState.set(fact.status, notificationId);
      if ("moved" in fact)
        firstToState.set(`${fact.kind === "capture" ? "payment" : fact.kind} ${fact.id} ${fact.moved}`, notificationId);
    }
  return {
    ofStatus: ({ status }: Derived) => firstToState.get(status ?? ""),
    ofLine: ({ kind, id, amount }: Line) => firstToState.get(`${kind} ${id} ${amount > 0n}`),
  };
}
