// Requests that name a payment and were not booked. They belong to no payment, so only their bodies tie them to one.
import { and, eq, isNotNull, ne, or, sql } from "drizzle-orm";
import { isAnyOf } from "@/db/bulk";
import { exceptions } from "@/db/schema/exceptions";
import { notifications, receipts } from "@/db/schema/inbox";
import { rejections } from "@/db/schema/rejections";
import type { Source } from "@/db/schema/sources";
import { hasArrived } from "@/lib/intake/rejections/read";
import type { Context } from "@/lib/kernel/context";
import { termOf } from "@/lib/registers/search-terms/terms";
import { loadSources } from "@/lib/registers/sources/find";
import { openingOf, valuesIn } from "./body-values";
import type { Matcher } from "./matcher";

const MAX_PER_NAME = 20;

export interface Trouble {
  /** `conflict`: it came under the id of another notification, with other content. */
  kind: "invalid" | "conflict" | "rejected";
  /** The notification's, or the rejection's. */
  id: string;
  sourceId: number;
  externalId: string | null;
  type: string | null;
  cause: string;
  at: Date;
  /** Nobody has dealt with it yet. */
  open: boolean;
  exceptionId: string | null;
  body: Buffer | null;
}

async function troubledNotifications(ctx: Context, ids: string[]): Promise<Trouble[]> {
  if (ids.length === 0) return [];
  const isConflict = sql<boolean>`${exceptions.key} like 'conflict:%'`;
  const rows = await ctx.db
    .select({ notification: notifications, exception: exceptions, body: openingOf(receipts.body), isConflict })
    .from(notifications)
    .innerJoin(exceptions, eq(exceptions.notificationId, notifications.id))
    .innerJoin(receipts, and(eq(receipts.notificationId, notifications.id), isNotNull(receipts.body)))
    .where(
      and(
        isAnyOf(notifications.id, ids),
        or(isConflict, and(eq(notifications.state, "exception"), ne(receipts.kind, "conflict"))),
      ),
    );
  return rows.map(({ notification: { id, sourceId, externalId, type, receivedAt }, exception, body, isConflict }) => ({
    kind: isConflict ? "conflict" : "invalid",
    id,
    sourceId,
    externalId,
    type,
    cause: exception.cause,
    at: isConflict ? exception.raisedAt : receivedAt,
    open: exception.status === "open",
    exceptionId: exception.id,
    body,
  }));
}

/** One whose notification has come in since is no trouble. */
async function rejectedRequests(ctx: Context, ids: string[]): Promise<Trouble[]> {
  if (ids.length === 0) return [];
  const { id, sourceId, externalId, type, cause, firstReceivedAt, body, tries, dismissedTries } = rejections;
  const open = sql<boolean>`${tries} > ${dismissedTries}`;
  const rows = await ctx.db
    .select({ id, sourceId, externalId, type, cause, at: firstReceivedAt, body: openingOf(body), open })
    .from(rejections)
    .where(and(isAnyOf(id, ids), sql`not ${hasArrived}`));
  return rows.map((row) => ({ ...row, kind: "rejected", exceptionId: null }));
}

/** Those of these notifications and rejections that are not booked. One with several bodies is given for each. */
export const readTrouble = async (ctx: Context, notificationIds: string[], rejectionIds: string[]) => [
  ...(await troubledNotifications(ctx, notificationIds)),
  ...(await rejectedRequests(ctx, rejectionIds)),
];

export const onceEach = (troubles: Trouble[]): Trouble[] => [
  ...new Map(troubles.map((trouble) => [trouble.exceptionId ?? trouble.id, trouble])).values(),
];

/** A payment, by what a request or an official record may name it by. */
export interface Known {
  source: Pick<Source, "id" | "mode">;
  /** The provider's ids for it, which mean something only at its own source. */
  ids: string[];
  /** The customer may have tried again at another source. */
  reference: string | null;
}

/** For each payment in turn, what holds one of its ids or its reference as a whole value, and is not booked. */
export async function troubleAbout(ctx: Context, matcher: Matcher, known: Known[]): Promise<Trouble[][]> {
  const names = known.flatMap(({ ids, reference }) => [...ids, reference ?? ""]);
  const terms = [...new Set(names.map(termOf))].filter(Boolean);
  const sought = { kinds: ["notification", "rejection"], terms, asStart: false, personal: true } as const;
  const matches = await matcher(sought, MAX_PER_NAME);
  const idsOf = (kind: string) => matches.flatMap((match) => (match.kind === kind ? match.recordId : []));
  const troubles = await readTrouble(ctx, idsOf("notification"), idsOf("rejection"));
  const sources = await loadSources(ctx, troubles);
  const values = troubles.map(({ body }) => new Set(body ? valuesIn(body) : []));
  return known.map(({ source, ids, reference }) =>
    onceEach(
      troubles.filter(({ sourceId }, index) => {
        const holds = (name: string | null) => name !== null && values[index]?.has(name);
        return (
          (sourceId === source.id && ids.some(holds)) || (sources(sourceId).mode === source.mode && holds(reference))
        );
      }),
    ),
  );
}
