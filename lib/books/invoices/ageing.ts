// What is owed on invoices today, by how long it is overdue.
import { sql } from "drizzle-orm";
import { z } from "zod";
import { toMicros } from "@/db/micros";
import type { Role } from "@/db/schema/people";
import { may } from "@/lib/kernel/access";
import { mode } from "@/lib/kernel/api/fields";
import { dayOf } from "@/lib/kernel/calendar/days";
import { readCompany } from "@/lib/kernel/company/read";
import type { Context } from "@/lib/kernel/context";
import { formatAmount } from "@/lib/kernel/money/amount";

const MAX_CUSTOMERS = 5000;

const figures = z.object({
  currency: z.string(),
  invoices: z.int(),
  notDue: z.string(),
  upTo30: z.string().describe("Overdue by 1 to 30 days."),
  upTo60: z.string(),
  upTo90: z.string(),
  over90: z.string(),
  total: z.string(),
});
type Figures = z.infer<typeof figures>;

export const ageingQuery = z.object({ mode: mode.default("live") });

export const ageingReport = z.object({
  day: z.string().describe("Today, in the company's time zone."),
  totals: z.array(figures),
  customers: z
    .array(figures.extend({ customer: z.string().nullable() }))
    .describe(`The ${MAX_CUSTOMERS} that owe most in each currency. Empty for a viewer.`),
});

/** An invoice without a due date ages from its issue date, or else from the day on which it was registered. */
export async function readAgeing(
  ctx: Context,
  query: z.infer<typeof ageingQuery>,
  role: Role,
): Promise<z.infer<typeof ageingReport>> {
  const { timeZone } = await readCompany(ctx);
  const day = dayOf(ctx.now(), timeZone);
  const owedFor = (condition: string) => sql.raw(`coalesce(sum(owed) filter (where days ${condition}), 0)`);
  const rows = await ctx.db.execute<Figures & { customer: string | null; isTotal: boolean }>(sql`
    select * from (
      select currency, customer, grouping(customer) = 1 as "isTotal", count(*)::integer as invoices, sum(owed) as total,
        ${owedFor("<= 0")} as "notDue", ${owedFor("between 1 and 30")} as "upTo30", ${owedFor("between 31 and 60")} as "upTo60",
        ${owedFor("between 61 and 90")} as "upTo90", ${owedFor("> 90")} as "over90",
        row_number() over (partition by currency order by grouping(customer) desc, sum(owed) desc, customer) as place
      from (
        select currency, customer, amount - paid - written_off + kept as owed, ${day}::date -
          coalesce((due_at at time zone ${timeZone})::date, issued_on, (created_at at time zone ${timeZone})::date) as days
        from invoices where status in ('open', 'partly_paid') and mode = ${query.mode}
      ) owing group by grouping sets ((currency), (currency, customer))
    ) ranked where place <= ${MAX_CUSTOMERS + 1} order by currency, place`);
  const shown = rows.map((row) => {
    const spell = (field: keyof Omit<Figures, "invoices">) => formatAmount(toMicros(row[field]), row.currency);
    const [notDue, upTo30, upTo60, upTo90] = [spell("notDue"), spell("upTo30"), spell("upTo60"), spell("upTo90")];
    return { ...row, notDue, upTo30, upTo60, upTo90, over90: spell("over90"), total: spell("total") };
  });
  const customers = may(role, "read_customers") ? shown.filter(({ isTotal }) => !isTotal) : [];
  return { day, totals: shown.filter(({ isTotal }) => isTotal), customers };
}
