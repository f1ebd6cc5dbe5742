import { and, eq, sql } from "drizzle-orm";
import { z } from "zod";
import { arrayOf } from "@/db/bulk";
import { MODES } from "@/db/columns";
import { exceptionGroups, exceptions, exceptionTotals, SEVERITIES } from "@/db/schema/exceptions";
import { users } from "@/db/schema/people";
import { sources } from "@/db/schema/sources";
import type { Actor } from "@/lib/kernel/access";
import { person } from "@/lib/kernel/api/fields";
import { paging, readCursor, toPage } from "@/lib/kernel/api/paging";
import type { Context } from "@/lib/kernel/context";
import { found } from "@/lib/kernel/refusal";
import { sumByCurrency } from "./at-risk";
import { groupFilter, matching, OPEN_VIEWS, type OpenView } from "./filter";
import { EXCEPTION_KINDS, KIND_NAMES, type ExceptionKind } from "./kinds";
import { groupMode, openWork, type OpenWork } from "./open-work";

type GroupFilter = z.infer<typeof groupFilter>;
export const groupQuery = groupFilter.extend(paging);

const groupName = z.object({
  id: z.string(),
  kind: z.enum(KIND_NAMES),
  title: z.string(),
  fault: z.string().describe("What its causes have in common."),
  source: z.string().nullable(),
  mode: z.enum(MODES).nullable(),
});

const openTotals = z.object({
  count: z.int(),
  overdue: z.int(),
  amounts: z.array(z.object({ currency: z.string(), amount: z.string() })).describe("At risk."),
  severity: z.enum(SEVERITIES).describe("The highest."),
  owners: z.array(person),
  firstAt: z.date(),
  lastAt: z.date(),
  dueAt: z.date().describe("The earliest."),
});

export const groupView = groupName.extend({
  ...openTotals.shape,
  first: z
    .object({ id: z.string(), cause: z.string(), notificationId: z.string().nullable() })
    .nullable()
    .describe("The one that is due first."),
  asOf: z.date(),
});

export const groupDetail = groupName.extend({ open: openTotals.nullable(), asOf: z.date() });
export const viewCounts = z.record(z.enum(OPEN_VIEWS), z.int());

function isInView(work: OpenWork, view: OpenView, actor: Actor): boolean {
  if (view === "overdue") return work.overdue;
  if (view === "snoozed" || work.snoozed) return view === "snoozed" && work.snoozed;
  return view === "open" || (view === "mine" ? work.ownerId === actor.userId : work.severity === "urgent");
}

async function readWork(ctx: Context, actor: Actor, { view, group, source, kind, owner }: GroupFilter) {
  const where = and(
    group ? eq(exceptionTotals.groupId, group) : undefined,
    owner ? eq(exceptionTotals.ownerId, owner) : undefined,
  );
  return (await openWork(ctx, where)).filter(
    (work) =>
      (!view || isInView(work, view, actor)) && (!source || work.source === source) && (!kind || work.kind === kind),
  );
}

const countOf = (work: OpenWork[]) => work.reduce((sum, { count }) => sum + count, 0);
const readPeople = (ctx: Context) => ctx.db.select({ id: users.id, email: users.email, name: users.name }).from(users);

function totalsOf(work: OpenWork[], people: z.infer<typeof person>[]): z.infer<typeof openTotals> {
  const times = (name: "firstAt" | "lastAt" | "dueAt") => work.map((part) => part[name].getTime());
  return {
    count: countOf(work),
    overdue: countOf(work.filter(({ overdue }) => overdue)),
    amounts: sumByCurrency(work),
    severity: SEVERITIES.findLast((level) => work.some(({ severity }) => severity === level)) ?? "low",
    owners: people.filter(({ id }) => work.some(({ ownerId }) => ownerId === id)),
    firstAt: new Date(Math.min(...times("firstAt"))),
    lastAt: new Date(Math.max(...times("lastAt"))),
    dueAt: new Date(Math.min(...times("dueAt"))),
  };
}

/** Sorts the most severe first, and then the one that is due first. */
const placeOf = ({ severity, dueAt, id }: { severity: OpenWork["severity"]; dueAt: Date; id: string }) =>
  `${SEVERITIES.length - SEVERITIES.indexOf(severity)}_${dueAt.toISOString()}_${id}`;

export async function listGroups(ctx: Context, actor: Actor, { cursor, limit, ...filter }: z.infer<typeof groupQuery>) {
  const asOf = ctx.now();
  const after = cursor ? readCursor(cursor, z.string().regex(/^\d_.+_.+$/)) : "";
  const byGroup = new Map<string, [OpenWork, ...OpenWork[]]>();
  for (const work of await readWork(ctx, actor, filter))
    byGroup.set(work.groupId, [work, ...(byGroup.get(work.groupId) ?? [])]);
  const people = await readPeople(ctx);
  const groups = [...byGroup]
    .map(([id, work]) => {
      const [{ kind, fault, source, mode }] = work;
      const group = {
        id,
        kind,
        fault,
        source,
        mode,
        asOf,
        title: EXCEPTION_KINDS[kind].title,
        ...totalsOf(work, people),
      };
      return { ...group, place: placeOf(group) };
    })
    .filter(({ place }) => place > after)
    .sort((a, b) => (a.place < b.place ? -1 : 1))
    .slice(0, limit + 1);

  const firsts = await ctx.db.execute<{
    groupId: string;
    id: string;
    cause: string;
    notificationId: string | null;
  }>(sql`
    select listed.id as "groupId", first.* from unnest(${arrayOf(
      groups.map(({ id }) => id),
      "uuid",
    )}) listed(id), lateral (
      select id, cause, notification_id as "notificationId" from ${exceptions}
      where group_id = listed.id and ${matching(ctx, actor, { view: filter.view, owner: filter.owner, status: "open" })}
      order by due_at, id limit 1
    ) first`);
  const rows = groups.map((group) => ({ ...group, first: firsts.find(({ groupId }) => groupId === group.id) ?? null }));
  return toPage(rows, limit, ({ place }) => place);
}

export async function readGroup(
  ctx: Context,
  actor: Actor,
  id: string,
  filter: GroupFilter,
): Promise<z.infer<typeof groupDetail>> {
  const asOf = ctx.now();
  const [row] = await ctx.db
    .select({
      kind: sql<ExceptionKind>`${exceptionGroups.kind}`,
      fault: exceptionGroups.fault,
      source: sources.slug,
      mode: groupMode,
    })
    .from(exceptionGroups)
    .leftJoin(sources, eq(sources.id, exceptionGroups.sourceId))
    .where(eq(exceptionGroups.id, id));
  const group = found(row, "group");
  const work = await readWork(ctx, actor, { ...filter, group: id });
  const open = work.length === 0 ? null : totalsOf(work, await readPeople(ctx));
  return { ...group, id, title: EXCEPTION_KINDS[group.kind].title, open, asOf };
}

export async function countViews(ctx: Context, actor: Actor, filter: GroupFilter): Promise<Record<OpenView, number>> {
  const work = await readWork(ctx, actor, filter);
  const count = (view: OpenView) => countOf(work.filter((part) => isInView(part, view, actor)));
  return {
    mine: count("mine"),
    urgent: count("urgent"),
    overdue: count("overdue"),
    open: count("open"),
    snoozed: count("snoozed"),
  };
}
