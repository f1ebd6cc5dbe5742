// What a new mapping would make of the stored notifications. Booked money is known by its ids, so a mapping that reads
// other ids would book it again as soon as more news of it came, unless all of it is rebooked at once.
import { and, isNotNull } from "drizzle-orm";
import type { Mapping } from "@/db/formats/mapping/schema";
import { notifications } from "@/db/schema/inbox";
import type { Source } from "@/db/schema/sources";
import { readUnclaimed, type Claimed } from "@/lib/intake/inbox/claim";
import { translate, type Translated } from "@/lib/intake/inbox/translate";
import type { Context } from "@/lib/kernel/context";
import type { PaymentNews } from "@/lib/providers/contract/facts";
import { identifiesDifferently, readsDifferently, replacesIdPaths, storedForm } from "./compare";
import { findDoubts, type Doubt } from "./expired";
import { identifierFor, identifyAgain, type Conflict, type Identities } from "./identities";
import { CHANGES, LISTED_OF_EACH, spellReading, type Change, type ImpactView } from "./impact-view";
import { configurationOf } from "./versions";
import { windowOf, type Window } from "./window";

export interface Rereading {
  notification: Claimed;
  /** `cleared` was invalid and is now ignored. `expired` has no body. */
  change: Change | "cleared" | "expired" | "same";
  translated: Translated;
  wasInvalid: boolean;
}

export interface Impact {
  view: ImpactView;
  rereadings: Rereading[];
  identities: Identities;
  doubts: Doubt[];
}

const partIdsOf = ({ facts }: PaymentNews) => facts.flatMap((fact) => ("id" in fact ? `${fact.kind}:${fact.id}` : []));

function hasOtherIds(before: PaymentNews, after: PaymentNews): boolean {
  const [old, fresh] = [partIdsOf(before), partIdsOf(after)];
  return before.id !== after.id || (old.some((id) => !fresh.includes(id)) && fresh.some((id) => !old.includes(id)));
}

const bookedBy = ({ facts }: Claimed) => (facts?.payment?.facts.length ? facts.payment : undefined);

export const newsOf = ({ translated }: Rereading) => ("reading" in translated ? translated.reading.payment : undefined);

function changeOf(notification: Claimed, translated: Translated, wasInvalid: boolean): Rereading["change"] {
  if (!(notification.correction ?? notification.body)) return "expired";
  if ("invalid" in translated) return wasInvalid ? "same" : "unread";
  const before = bookedBy(notification);
  const after = "reading" in translated ? translated.reading.payment : undefined;
  if (before && !after) return "takenBack";
  if (after && !before) return "newlyRead";
  if (before && after && storedForm(before) !== storedForm(after))
    return hasOtherIds(before, after) ? "otherIds" : "otherFacts";
  return wasInvalid ? "cleared" : "same";
}

function rereadFalseRepeat({ keptWith, incoming }: Conflict, source: Source): Rereading {
  const { externalId, type, origin, body, headers = null, receivedAt, sentAt } = incoming;
  const times = { receivedAt: receivedAt.toISOString(), sentAt: sentAt?.toISOString() ?? null };
  const notification = {
    ...UNPROCESSED,
    id: keptWith,
    sourceId: source.id,
    externalId,
    type,
    origin,
    body,
    headers,
    ...times,
  };
  return { notification, change: "falseRepeats", translated: translate(notification, source), wasInvalid: false };
}

/** What a notification has before its first attempt. */
export const UNPROCESSED = {
  processedAt: null,
  appliedAt: null,
  awaitsPayment: false,
  tries: 1,
  attempts: 1,
  facts: null,
  paymentId: null,
  ownerId: null,
  correction: null,
};

function listed({ notification, translated, wasInvalid }: Rereading, change: Change): ImpactView["listed"][number] {
  const booked = bookedBy(notification);
  const unbooked = change === "falseRepeats" ? "taken for a repeat" : wasInvalid ? "invalid" : "ignored";
  const unread = "invalid" in translated ? `invalid: ${translated.invalid.fault}` : "ignored";
  return {
    change,
    notificationId: notification.id,
    externalId: notification.externalId,
    before: booked ? spellReading({ payment: booked }) : unbooked,
    after: "reading" in translated ? spellReading(translated.reading) : unread,
  };
}

const KEEP_THE_PATH = "Keep the old path and add the new one after it (old | new), or add another source.";

async function refuseOtherIds(ctx: Context, rereadings: Rereading[], { older }: Window, replacesPaths: boolean) {
  if (!replacesPaths && !rereadings.some(({ change }) => change === "otherIds")) return null;
  const olderBooked = and(older, isNotNull(notifications.facts));
  const [beyond] = older
    ? await ctx.db.select({ id: notifications.id }).from(notifications).where(olderBooked).limit(1)
    : [];
  if (beyond)
    return `This mapping reads ids from other fields, and too much is booked under the present ones to rebook it at once. ${KEEP_THE_PATH}`;
  const stuck = rereadings.filter(
    ({ notification, change, translated }) =>
      bookedBy(notification) && (change === "expired" || "invalid" in translated),
  );
  return replacesPaths && stuck.length > 0
    ? `This mapping reads ids from other fields, and cannot read ${stuck.length} of the notifications that are booked under the present ones. ${KEEP_THE_PATH}`
    : null;
}

async function reread(
  ctx: Context,
  source: Source,
  { within }: Window,
  idOf: (one: Claimed) => string,
): Promise<Rereading[]> {
  const { id, state, awaitsPayment } = notifications;
  const rows = await ctx.db.select({ id, state, awaitsPayment }).from(notifications).where(within);
  const invalid = new Set(rows.filter((row) => row.state === "exception" && !row.awaitsPayment).map((row) => row.id));
  return (
    await readUnclaimed(
      ctx,
      rows.map((row) => row.id),
    )
  ).map((notification) => {
    const [translated, wasInvalid] = [
      translate({ ...notification, externalId: idOf(notification) }, source),
      invalid.has(notification.id),
    ];
    // One that has not had its first turn is read by whichever mapping is in use then.
    const change = notification.processedAt || wasInvalid ? changeOf(notification, translated, wasInvalid) : "same";
    return { notification, change, translated, wasInvalid };
  });
}

export interface Scope {
  window: Window;
  /** False if the mapping reads as the present one does. */
  rereads: boolean;
  doubts: Doubt[];
}

/** The part of an assessment that may take long, and that does not need intake to stand still. */
export async function scopeOf(ctx: Context, source: Source, mapping: Mapping, { always = false } = {}): Promise<Scope> {
  const differs = readsDifferently(configurationOf(source).mapping, mapping);
  const rereads = differs || always;
  const window = rereads ? await windowOf(ctx, source) : { within: undefined };
  return { window, rereads, doubts: differs ? await findDoubts(ctx, source, mapping) : [] };
}

export async function assessImpact(ctx: Context, source: Source, mapping: Mapping, scope?: Scope): Promise<Impact> {
  const { window, rereads, doubts } = scope ?? (await scopeOf(ctx, source, mapping));
  const current = configurationOf(source);
  const changed = { ...source, settings: { ...current, mapping } };
  const identify = identifierFor(ctx, source, changed);
  // Where a request holds several events, its id is how a notification finds its own.
  const idOf = (one: Claimed) =>
    (mapping.delivery.events && identify(one, new Date(one.receivedAt))?.own.externalId) ?? one.externalId;
  const rereadings = rereads ? await reread(ctx, changed, window, idOf) : [];
  const toRename = identifiesDifferently(current.mapping, mapping) ? rereadings : [];
  const identities = rereads
    ? await identifyAgain(
        ctx,
        changed,
        identify,
        toRename.map(({ notification }) => notification),
      )
    : { renamed: [], falseRepeats: [], plainRepeats: [] };

  const all = [...rereadings, ...identities.falseRepeats.map((conflict) => rereadFalseRepeat(conflict, changed))];
  const having = (wanted: Change) => all.filter(({ change }) => change === wanted);
  const counts = Object.fromEntries(CHANGES.map((change) => [change, having(change).length])) as Record<Change, number>;
  const complete = !window.older;
  const view = {
    ...counts,
    checked: rereadings.length,
    complete,
    expired: doubts.reduce((sum, { count }) => sum + count, 0),
    listed: CHANGES.flatMap((change) =>
      having(change)
        .slice(0, LISTED_OF_EACH)
        .map((one) => listed(one, change)),
    ),
    isProposal: !complete || CHANGES.some((change) => change !== "unread" && counts[change] > 0),
    refusal: await refuseOtherIds(ctx, rereadings, window, replacesIdPaths(current.mapping, mapping)),
  };
  return { view, rereadings, identities, doubts };
}
