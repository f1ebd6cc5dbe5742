import { hash } from "node:crypto";
import { sql } from "drizzle-orm";
import { arrayOf, insertMany, isAnyOf, updateMany } from "@/db/bulk";
import type { Mode } from "@/db/columns";
import type { Micros } from "@/db/micros";
import { exceptionEvents, exceptionGroups, exceptions, type Exception, type Severity } from "@/db/schema/exceptions";
import type { Transaction } from "@/lib/kernel/context";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "@/lib/kernel/durations";
import { newId } from "@/lib/kernel/ids";
import { magnitudeOf } from "@/lib/kernel/money/amount";
import { excerpt } from "@/lib/kernel/text";
import { faultOf } from "./fault";
import { EXCEPTION_KINDS, FAILURE_KINDS, type ExceptionKind } from "./kinds";
import { ownerChooser } from "./owners";

export interface ExceptionDraft {
  /** Names the problem for life: raising it again updates or reopens the same exception. */
  key: string;
  /** For a record that refers to its exception, and so must know the id beforehand. */
  id?: string;
  kind: ExceptionKind;
  cause: string;
  /** Exceptions of one kind and source that share this form one group. If absent, the cause without its values. */
  fault?: string;
  /** If absent, the source's owner for the kind, else an admin. */
  ownerId?: string | null;
  severity?: Severity;
  /** Where somebody else sets the time. If absent, the severity does. */
  dueAt?: Date;
  /** The work is asked for anew, as when its deadline has moved: a closed exception reopens, an open one is due afresh. */
  isRenewed?: boolean;
  /** The amount at risk. */
  amount?: Micros;
  currency?: string | null;
  sourceId?: number | null;
  /** Where there is no source to tell, so that test money is never summed with live money. */
  mode?: Mode;
  notificationId?: string;
  paymentId?: string | null;
  invoiceId?: string;
  walletId?: string;
  /** The dashboard path of any other record that it is about, such as a message or a gap. */
  link?: string;
  /** The person who raises it by hand. */
  raisedBy?: string;
}

export interface Healing {
  key: string;
  /** Why the cause is gone, as a sentence. */
  because: string;
}

const MAX_CAUSE_CHARS = 2000;
const TIME_TO_CLOSE_MS: Record<Severity, number> = { urgent: 4 * HOUR_MS, normal: 2 * DAY_MS, low: 7 * DAY_MS };
/** Due times are rounded up, so that the totals have few of them and can still say exactly what is overdue. */
const DUE_STEP_MS = 15 * MINUTE_MS;

export const dueTime = (from: Date, severity: Severity): Date =>
  new Date(Math.ceil((from.getTime() + TIME_TO_CLOSE_MS[severity]) / DUE_STEP_MS) * DUE_STEP_MS);

export const NOT_CLOSED = {
  status: "open",
  closedAt: null,
  closedBy: null,
  resolution: null,
  closedBecause: null,
} as const;

type Group = typeof exceptionGroups.$inferInsert;

function groupOf({ kind, sourceId = null, fault, cause, ...draft }: ExceptionDraft): Group {
  const mode = sourceId === null ? (draft.mode ?? null) : null;
  const text = fault === undefined ? faultOf(cause) : excerpt(fault);
  const hex = hash("sha256", `${kind}\n${sourceId}\n${mode}\n${text}`);
  const id = `${hex.slice(0, 8)}-${hex.slice(8, 12)}-8${hex.slice(13, 16)}-8${hex.slice(17, 20)}-${hex.slice(20, 32)}`;
  return { id, kind, sourceId, mode, fault: text };
}

/** The columns that a draft decides, whatever has happened to the exception before. */
function described(draft: ExceptionDraft, groupId: string) {
  const { key, kind, amount, currency } = draft;
  const priced = amount !== undefined && currency;
  return {
    key,
    kind,
    groupId,
    cause: excerpt(draft.cause, MAX_CAUSE_CHARS),
    amount: priced ? magnitudeOf(amount) : null,
    currency: priced ? currency : null,
    sourceId: draft.sourceId ?? null,
    notificationId: draft.notificationId ?? null,
    paymentId: draft.paymentId ?? null,
    invoiceId: draft.invoiceId ?? null,
    walletId: draft.walletId ?? null,
    link: draft.link ?? null,
  };
}

type Step = { row: Exception; event?: "raised" | "recurred" | "reopened" };

/** What a draft does to the exception that has its key, if anything. */
function stepFor(
  draft: ExceptionDraft,
  groupId: string,
  known: Exception | undefined,
  now: Date,
  chooseOwner: Awaited<ReturnType<typeof ownerChooser>>,
): Step | undefined {
  const facts = described(draft, groupId);
  const severity = draft.severity ?? EXCEPTION_KINDS[draft.kind].severity;
  const isFailure = FAILURE_KINDS.has(draft.kind);
  // A failure that names an owner, as a replay does, is theirs. Otherwise it stays with whoever had it.
  const wishes = isFailure ? [draft.ownerId, known?.ownerId] : [known?.ownerId, draft.ownerId];
  const ownerId = chooseOwner(draft.kind, facts.sourceId, ...wishes);
  const dueAt = draft.dueAt
    ? new Date(Math.floor(draft.dueAt.getTime() / DUE_STEP_MS) * DUE_STEP_MS)
    : dueTime(now, severity);
  // A literal that begins with a spread and then adds fields is many times slower to build.
  const opened = {
    id: known?.id ?? draft.id ?? newId(now),
    reopenings: known ? known.reopenings + 1 : 0,
    ...facts,
    ...NOT_CLOSED,
    severity,
    ownerId,
    raisedAt: now,
    dueAt,
    snoozedUntil: null,
    causeGone: false,
    sharesPayment: known?.sharesPayment ?? false,
  };
  if (!known) return { row: opened, event: "raised" };

  const changed = draft.isRenewed || known.groupId !== groupId || known.amount !== facts.amount;
  if (known.status === "closed") {
    if (!isFailure && !changed && !known.causeGone) return undefined;
    return { row: opened, event: "reopened" };
  }
  if (!isFailure && !changed && known.cause === facts.cause) return undefined;
  const worsened = changed && severity === "urgent" && known.severity !== "urgent";
  const urgency = worsened && { severity, dueAt: dueAt < known.dueAt ? dueAt : known.dueAt, snoozedUntil: null };
  if (!isFailure && !changed) return { row: { ...known, ...facts } };
  const renewal = draft.isRenewed && { severity, dueAt, snoozedUntil: null };
  return { row: { ...known, ...facts, ownerId, ...urgency, ...renewal }, event: "recurred" };
}

async function markSharedPayments(tx: Transaction, ids: string[]): Promise<void> {
  if (ids.length === 0) return;
  await tx.db.execute(sql`
    update exceptions set shares_payment = true where ${isAnyOf(exceptions.id, ids)} and not shares_payment
      and (select true from exceptions other where other.payment_id = exceptions.payment_id and other.id <> exceptions.id limit 1)`);
}

export async function raiseExceptions(tx: Transaction, drafts: ExceptionDraft[]): Promise<void> {
  if (drafts.length === 0) return;
  const now = tx.now();
  const byKey = new Map(drafts.map((draft) => [draft.key, draft]));
  const chooseOwner = await ownerChooser(tx);
  const existing = await tx.db
    .select()
    .from(exceptions)
    .where(isAnyOf(exceptions.key, [...byKey.keys()]))
    .orderBy(exceptions.id)
    .for("no key update");
  const known = new Map(existing.map((row) => [row.key, row]));

  const groups = new Map<string, Group>();
  const steps = [...byKey.values()].flatMap((draft) => {
    const group = groupOf(draft);
    const step = stepFor(draft, group.id, known.get(draft.key), now, chooseOwner);
    if (step) groups.set(group.id, group);
    return step ?? [];
  });
  const rowsOf = (isNew: boolean) => steps.filter(({ event }) => (event === "raised") === isNew).map(({ row }) => row);
  const sortedGroups = [...groups.values()].sort((a, b) => (a.id < b.id ? -1 : 1));
  await insertMany(tx.db, exceptionGroups, sortedGroups, sql`on conflict do nothing`);
  await updateMany(tx.db, exceptions, rowsOf(false));
  const inserted = await insertMany(
    tx.db,
    exceptions,
    rowsOf(true),
    sql`order by key on conflict (key) do nothing returning key`,
  );

  // Where another transaction raised the same key first, this one goes again and finds its row.
  const written = new Set([...known.keys(), ...inserted.map(({ key }) => key)]);
  const id = newId(now);
  const events = steps.flatMap(({ row, event }) =>
    event && written.has(row.key)
      ? {
          exceptionId: row.id,
          id,
          at: now,
          type: event,
          note: row.cause,
          ownerId: row.ownerId,
          userId: byKey.get(row.key)?.raisedBy,
        }
      : [],
  );
  await insertMany(tx.db, exceptionEvents, events);
  await markSharedPayments(
    tx,
    steps.flatMap(({ row }) => (row.paymentId && row.amount ? row.id : [])),
  );
  await raiseExceptions(
    tx,
    [...byKey.values()].filter(({ key }) => !written.has(key)),
  );
}

/**
 * Closes the open exceptions whose cause is gone. One that a person has closed stays as they left it, but may now
 * recur.
 */
export async function healExceptions(tx: Transaction, healings: Healing[]): Promise<void> {
  if (healings.length === 0) return;
  const now = tx.now();
  const reasons = new Map(healings.map(({ key, because }) => [key, because]));
  await tx.db.execute(sql`
    with gone as (
      select exceptions.id, exceptions.status, given.because
      from unnest(${arrayOf([...reasons.keys()], "text")}, ${arrayOf([...reasons.values()], "text")}) given(key, because)
      join exceptions on exceptions.key = given.key collate "C"
      where not cause_gone order by exceptions.id for no key update of exceptions
    ), healed as (
      update exceptions set cause_gone = true, status = 'closed', closed_at = coalesce(closed_at, ${now}::timestamptz),
        resolution = coalesce(resolution, 'healed'), closed_because = coalesce(closed_because, gone.because)
      from gone where exceptions.id = gone.id
    )
    insert into exception_events (exception_id, id, at, type, resolution, note)
    select id, ${newId(now)}::uuid, ${now}::timestamptz, 'closed', 'healed', because from gone where status = 'open'`);
}
