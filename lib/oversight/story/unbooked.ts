// What came about the payment and was not booked.
import type { Trouble } from "@/lib/oversight/search/trouble";
import { findUnprocessed } from "@/lib/oversight/search/unprocessed";
import { loadSources } from "@/lib/registers/sources/find";
import type { LineMaker, StoryLine } from "./line";

const MAX_UNPROCESSED = 10;

const WHAT_HAPPENED: Record<Trouble["kind"], string> = {
  invalid: "A notification that names this payment or its order was not booked.",
  conflict: "A notification came under the id of an earlier one, with other content. It was not booked.",
  rejected: "A request that names this payment or its order failed verification, and was not booked.",
};

export const troubles: LineMaker = async ({ troubles, source: own }, ctx) => {
  const sources = await loadSources(ctx, troubles);
  return troubles.map(({ kind, id, sourceId, at, type, cause, open, exceptionId }): StoryLine => {
    const source = sources(sourceId);
    const elsewhere = source.id !== own.id && `It came to ${source.name}.`;
    const isRejected = kind === "rejected";
    return {
      kind,
      at,
      text: WHAT_HAPPENED[kind],
      detail: [elsewhere, type && `${type}:`, cause, !open && "A person has dealt with it."].filter(Boolean).join(" "),
      tone: !open ? "neutral" : isRejected ? "warning" : "danger",
      unverified: isRejected || undefined,
      page: isRejected ? `/rejections?source=${source.slug}` : `/exceptions/${exceptionId}`,
      notificationIds: isRejected ? undefined : [id],
    };
  });
};

export const unprocessed: LineMaker = async ({ names, source, facts }, ctx) => {
  const rows = await findUnprocessed(ctx, names, MAX_UNPROCESSED, source.id);
  const isNew = ({ id, state }: (typeof rows)[number]) =>
    state === "waiting" || !facts.some(({ notificationId }) => notificationId === id);
  return rows.filter(isNew).map(({ id, type, state, at }) => ({
    kind: "unprocessed",
    at: new Date(at),
    text: `A notification has come, and ${state === "waiting" ? "waits for the payment itself" : "is not processed yet"}.`,
    detail: type,
    tone: state === "retrying" ? "warning" : "info",
    notificationIds: [id],
  }));
};
