// What a new mapping would make of the notifications that the present one has booked. Booked money is known by its
// ids, so a mapping that reads other ids would book it again as soon as more news of it came.
import { and, desc, eq, isNotNull } from "drizzle-orm";
import { z } from "zod";
import type { Mapping } from "@/db/formats/mapping/schema";
import { alternativesOf } from "@/db/formats/mapping/syntax";
import { NOTIFICATION_STATES, notifications } from "@/db/schema/inbox";
import type { Source } from "@/db/schema/sources";
import { readUnclaimed, type Claimed } from "@/lib/intake/inbox/claim";
import { translate } from "@/lib/intake/inbox/translate";
import type { Context } from "@/lib/kernel/context";
import type { PaymentNews } from "@/lib/providers/contract/facts";
import { canonical } from "@/lib/providers/toolkit/json";
import { configurationOf } from "./versions";

export const MAX_CHECKED_ROWS = 2000;
const MAX_CHECKED_BYTES = 16 * 1024 * 1024;

export const impactView = z.object({
  checked: z.int().describe(`How many booked notifications were read again: the latest ${MAX_CHECKED_ROWS} at most.`),
  complete: z.boolean().describe("Whether those are all."),
  otherIds: z.int().describe("How many would be booked under other ids, or no longer at all. These must be rebooked."),
  otherFacts: z.int().describe("How many would keep their ids but say something else, such as another amount."),
  unread: z.int().describe("How many the mapping would ignore or fail to read. What they booked stays."),
  refusal: z.string().nullable().describe("Why the mapping cannot be saved."),
});

export interface Impact {
  view: z.infer<typeof impactView>;
  /** To be processed again under the new mapping. */
  differing: string[];
  /** Ignored now, while other rules take their place, so what they booked must be taken back. */
  withdrawn: string[];
}

const idPathsOf = ({ rules }: Mapping): string[][][] =>
  rules.flatMap((rule) => {
    if (rule.kind === "ignore") return [];
    return [[[rule.kind], alternativesOf(rule.paymentId), rule.kind === "payment" ? [] : alternativesOf(rule.id)]];
  });

/** A path that only gained alternatives at its end still finds every id that it found before. */
const continues = (after: string[][], before: string[][]) =>
  before.every((path, field) => path.every((alternative, index) => after[field]?.[index] === alternative));

/** Whether an id path is dropped and another comes in, as opposed to rules merely being added or removed. */
export function replacesIdPaths(before: Mapping, after: Mapping): boolean {
  const [old, fresh] = [idPathsOf(before), idPathsOf(after)];
  return (
    old.some((was) => !fresh.some((is) => continues(is, was))) &&
    fresh.some((is) => !old.some((was) => continues(is, was)))
  );
}

const partIdsOf = ({ facts }: PaymentNews) => facts.flatMap((fact) => ("id" in fact ? `${fact.kind}:${fact.id}` : []));

function hasOtherIds(before: PaymentNews, after: PaymentNews): boolean {
  const [old, fresh] = [partIdsOf(before), partIdsOf(after)];
  return before.id !== after.id || (old.some((id) => !fresh.includes(id)) && fresh.some((id) => !old.includes(id)));
}

/** A payment's news as it would be stored, without the fields that are undefined. */
const storedForm = (news: PaymentNews) => canonical(JSON.parse(JSON.stringify(news)));

function compare(notification: Claimed, source: Source) {
  const before = notification.facts?.payment;
  if (!before || before.facts.length === 0) return "same";
  if (!(notification.correction ?? notification.body)) return "unreadable";
  const translated = translate(notification, source);
  if ("invalid" in translated) return "unreadable";
  const after = "reading" in translated ? translated.reading.payment : undefined;
  if (!after) return "ignored";
  if (hasOtherIds(before, after)) return "otherIds";
  return storedForm(before) === storedForm(after) ? "same" : "otherFacts";
}

async function latestBooked(ctx: Context, source: Source) {
  const { id, sourceId, state, origin, paymentId, bodyBytes } = notifications;
  const rows = [];
  // One state at a time, so that each is a short walk down an index.
  for (const one of NOTIFICATION_STATES)
    rows.push(
      ...(await ctx.db
        .select({ id, bodyBytes })
        .from(notifications)
        .where(and(eq(sourceId, source.id), eq(state, one), eq(origin, "webhook"), isNotNull(paymentId)))
        .orderBy(desc(id))
        .limit(MAX_CHECKED_ROWS + 1)),
    );
  let bytes = 0;
  const ids: string[] = [];
  for (const row of rows.sort((a, b) => (a.id < b.id ? 1 : -1)).slice(0, MAX_CHECKED_ROWS)) {
    bytes += row.bodyBytes;
    if (bytes > MAX_CHECKED_BYTES) break;
    ids.push(row.id);
  }
  return { booked: await readUnclaimed(ctx, ids), complete: ids.length === rows.length };
}

const KEEP_THE_PATH = "Keep the old path and add the new one after it (old | new), or add another source.";

export async function assessImpact(ctx: Context, source: Source, mapping: Mapping): Promise<Impact> {
  const current = configurationOf(source);
  const changed = { ...source, settings: { ...current, mapping } };
  const { booked, complete } = await latestBooked(ctx, source);
  const found = { same: [], otherIds: [], otherFacts: [], ignored: [], unreadable: [] } as Record<
    ReturnType<typeof compare>,
    string[]
  >;
  for (const notification of booked) found[compare(notification, changed)].push(notification.id);

  const replaced = replacesIdPaths(current.mapping, mapping);
  const withdrawn = replaced ? found.ignored : [];
  const otherIds = found.otherIds.length + withdrawn.length;
  let refusal = null;
  if (!complete && (replaced || otherIds > 0))
    refusal = `This mapping reads ids from other fields, and too much is booked under the present ones to rebook it at once. ${KEEP_THE_PATH}`;
  else if (replaced && found.unreadable.length > 0)
    refusal = `This mapping reads ids from other fields, and cannot read ${found.unreadable.length} of the notifications that are booked under the present ones. ${KEEP_THE_PATH}`;
  const unread = found.unreadable.length + found.ignored.length - withdrawn.length;
  return {
    view: { checked: booked.length, complete, otherIds, otherFacts: found.otherFacts.length, unread, refusal },
    differing: [...found.otherIds, ...found.otherFacts],
    withdrawn,
  };
}
