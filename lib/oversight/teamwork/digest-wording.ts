import { sql } from "drizzle-orm";
import { users } from "@/db/schema/people";
import { addDays } from "@/lib/kernel/calendar/days";
import { readCompany } from "@/lib/kernel/company/read";
import type { Context } from "@/lib/kernel/context";
import { groupBy } from "@/lib/kernel/grouping";
import { idFloor } from "@/lib/kernel/ids";
import { readTrends, type Trends } from "@/lib/oversight/trends/read";
import { sumByCurrency } from "@/lib/registers/exceptions/at-risk";
import { EXCEPTION_KINDS, type ExceptionKind } from "@/lib/registers/exceptions/kinds";
import { openWork, type OpenWork } from "@/lib/registers/exceptions/open-work";

const spell = (count: number): string => count.toLocaleString("en-US");
const countOf = (work: OpenWork[]): number => work.reduce((sum, { count }) => sum + count, 0);

function cameIn({ total, money }: Trends): string[] {
  const { paid, unsuccessful, refunds, disputes } = total;
  return [
    `Payments: ${spell(paid)} paid, ${spell(unsuccessful)} unsuccessful. Refunds: ${spell(refunds)}. Disputes: ${spell(disputes)}.`,
    ...money.map(
      ({ currency, received, refunded, disputed }) =>
        `${currency}: ${received} received, ${refunded} refunded, ${disputed} disputed.`,
    ),
  ];
}

/** An id is made from the time of raising, so the week is a range of them. */
async function wentWrong(ctx: Context, { from, to }: Trends["total"]): Promise<string[]> {
  const kinds = await ctx.db.execute<{ kind: ExceptionKind; raised: number; open: number }>(sql`
    select exceptions.kind, count(*)::integer as raised, count(*) filter (where status = 'open')::integer as open
    from exceptions left join sources on sources.id = exceptions.source_id
      left join exception_groups on exception_groups.id = group_id
    where exceptions.id >= ${idFloor(from)} and exceptions.id < ${idFloor(to)}
      and coalesce(sources.mode, exception_groups.mode, 'live') = 'live'
    group by 1 order by 2 desc, 1`);
  return kinds.map(
    ({ kind, raised, open }) =>
      `${EXCEPTION_KINDS[kind].title}: ${spell(raised)}, ${open > 0 ? `${spell(open)} still open` : "all closed"}.`,
  );
}

async function stillOpen(ctx: Context): Promise<string[]> {
  const live = (await openWork(ctx)).filter(({ mode }) => mode !== "test");
  const names = new Map((await ctx.db.select().from(users)).map(({ id, name }) => [id, name]));
  return [...groupBy(live, ({ ownerId }) => ownerId)]
    .sort(([, a], [, b]) => countOf(b) - countOf(a))
    .map(([ownerId, work]) => {
      const overdue = countOf(work.filter((each) => each.overdue));
      const kinds = [...groupBy(work, ({ kind }) => kind)].map(
        ([kind, same]) => `${EXCEPTION_KINDS[kind].title} (${spell(countOf(same))})`,
      );
      const amounts = sumByCurrency(work).map(({ amount, currency }) => `${amount} ${currency}`);
      return [
        `${names.get(ownerId)}: ${kinds.join(", ")}.`,
        ...(overdue > 0 ? [`Overdue: ${spell(overdue)}.`] : []),
        ...(amounts.length > 0 ? [`At risk: ${amounts.join(", ")}.`] : []),
      ].join(" ");
    });
}

/** Live money of the seven days before a Monday, and what is open now. */
export async function wordWeek(ctx: Context, monday: string): Promise<{ subject: string; text: string }> {
  const [firstDay, lastDay] = [addDays(monday, -7), addDays(monday, -1)];
  const trends = await readTrends(ctx, { firstDay, lastDay });
  const parts = {
    "What came in": cameIn(trends),
    "What went wrong": await wentWrong(ctx, trends.total),
    "What is still open": await stillOpen(ctx),
  };
  const paragraphs = Object.entries(parts).map(([title, lines]) => `${title}\n${lines.join("\n") || "Nothing."}`);
  const { publicUrl } = ctx.settings;
  const links = `Open work: ${publicUrl}/exceptions?tab=open\nTo stop this email: ${publicUrl}/settings/work`;
  return {
    subject: `[Quittance] ${(await readCompany(ctx)).name}, ${firstDay} to ${lastDay}`,
    text: [...paragraphs, links].join("\n\n"),
  };
}
