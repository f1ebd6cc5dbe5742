import { and, desc, eq, gte, lt, not, sql, type SQL } from "drizzle-orm";
import { z } from "zod";
import { apiKeys, auditLog, users } from "@/db/schema/people";
import { id, instant, person } from "@/lib/kernel/api/fields";
import { olderThan, toPage, type Page } from "@/lib/kernel/api/paging";
import type { Context } from "@/lib/kernel/context";
import { CSV_PAGE_ROWS, type CsvSource } from "@/lib/kernel/exports/csv";
import { idFloor } from "@/lib/kernel/ids";
import { explainEntries, explanationView } from "./explain";
import { isUuid } from "./records";

export const auditFilter = z.object({
  user: id.optional().describe("A person's id. Takes in what their keys did."),
  action: z.string().max(100).optional().describe("An operation's name, such as `sources.create`."),
  subject: z
    .string()
    .trim()
    .max(255)
    .optional()
    .describe("The id or slug of the record that was acted on, alone or in a selection."),
  by: z.enum(["people", "apps"]).optional().describe("`apps`: keys with the role `app`. `people`: all else."),
  from: instant.optional(),
  to: instant.optional().describe("Excluded."),
});

export const auditEntryView = z.object({
  id: z.string(),
  at: z.date(),
  user: person.nullable().describe("Null for the server's command line and settings."),
  key: z.object({ id: z.string(), name: z.string() }).nullable().describe("Null in the dashboard."),
  action: z.string(),
  subject: z.string().nullable(),
  reason: z.string().nullable(),
  details: z.string().nullable().describe("JSON. Fields that may be secret are only named."),
  ...explanationView.shape,
});

type Filter = z.infer<typeof auditFilter>;
type Entry = z.infer<typeof auditEntryView>;

const isAbout = (subject: string): SQL =>
  isUuid(subject)
    ? sql`${auditLog.id} in (select id from audit_log where subject = ${subject}
        union all select entry_id from audit_records where record_id = ${subject}::uuid)`
    : eq(auditLog.subject, subject);

export async function listAudit(
  ctx: Context,
  input: Filter & { cursor?: string; limit: number },
): Promise<Page<Entry>> {
  const { user, action, subject, by, from, to, cursor, limit } = input;
  const rows = await ctx.db
    .select({
      entry: auditLog,
      user: { id: users.id, email: users.email, name: users.name },
      key: { id: apiKeys.id, name: apiKeys.name },
    })
    .from(auditLog)
    .leftJoin(users, eq(users.id, auditLog.userId))
    .leftJoin(apiKeys, eq(apiKeys.id, auditLog.keyId))
    .where(
      and(
        user ? eq(auditLog.userId, user) : undefined,
        action ? eq(auditLog.action, action) : undefined,
        subject ? isAbout(subject) : undefined,
        by && (by === "apps" ? eq(auditLog.byApp, true) : not(auditLog.byApp)),
        from && gte(auditLog.id, idFloor(from)),
        to && lt(auditLog.id, idFloor(to)),
        olderThan(auditLog.id, cursor),
      ),
    )
    .orderBy(desc(auditLog.id))
    .limit(limit + 1);
  const entries = rows.map(({ entry, ...who }) => ({ ...entry, ...who }));
  const { data, nextCursor } = toPage(entries, limit, (entry) => entry.id);
  return { data: await explainEntries(ctx, data), nextCursor };
}

/** Hops along the index from one name to the next, where `distinct` would read the whole log. */
export async function listAuditActions(ctx: Context): Promise<string[]> {
  const rows = await ctx.db.execute<{ action: string }>(sql`
    with recursive names as (
      select min(action) as action from audit_log
      union all
      select (select min(action) from audit_log where action > names.action) from names where action is not null
    )
    select action from names where action is not null`);
  return rows.map((row) => row.action);
}

/** Only what was stored when each entry was made, so that the same span always gives the same file. */
export const storedAuditCsv = (ctx: Context, filter: Filter): CsvSource<Entry> => ({
  readPage: (cursor) => listAudit(ctx, { ...filter, cursor, limit: CSV_PAGE_ROWS }),
  columns: [
    { header: "Id", text: (entry) => entry.id },
    { header: "Time", instant: (entry) => entry.at },
    { header: "Name", text: (entry) => entry.user?.name ?? "The server" },
    { header: "Email", text: (entry) => entry.user?.email },
    { header: "API key", text: (entry) => entry.key?.name },
    { header: "Action", text: (entry) => entry.action },
    { header: "Subject", text: (entry) => entry.subject },
    { header: "Reason", text: (entry) => entry.reason },
    { header: "Details", text: (entry) => entry.details },
  ],
});

/** With the records' names as they are today. */
export function auditCsv(ctx: Context, filter: Filter): CsvSource<Entry> {
  const stored = storedAuditCsv(ctx, filter);
  const columns: CsvSource<Entry>["columns"] = [
    ...stored.columns,
    { header: "Records", text: ({ records }) => records.map(({ name }) => name).join("; ") },
    {
      header: "Links",
      text: ({ records }) => records.flatMap(({ link }) => (link ? ctx.settings.publicUrl + link : [])).join(" "),
    },
    { header: "More records", number: ({ moreRecords }) => moreRecords || null },
    {
      header: "Amounts",
      text: ({ amounts }) =>
        amounts
          .map(({ amount, currency, mode }) => `${amount} ${currency}${mode === "test" ? " (test)" : ""}`)
          .join("; "),
    },
  ];
  return { ...stored, columns };
}
