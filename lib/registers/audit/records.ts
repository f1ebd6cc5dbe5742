// What an id is called and where its page is. Names are looked up on reading, since the log cannot be erased.
import { sql } from "drizzle-orm";
import { arrayOf } from "@/db/bulk";
import type { Mode } from "@/db/columns";
import type { Context } from "@/lib/kernel/context";
import { excerpt } from "@/lib/kernel/text";

export type NamedRecord = {
  id: string;
  name: string;
  link: string | null;
  currency: string | null;
  /** Only where the record has one amount for life. */
  amount: string | null;
  mode: Mode | null;
};

const UUID = /^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

export const isUuid = (text: string): boolean => UUID.test(text);

/** Finds each subject, which may be the id of a record of any kind, or a source's slug. */
export async function nameRecords(ctx: Context, subjects: string[]): Promise<Map<string, NamedRecord>> {
  const ids = sql`any(${arrayOf(subjects.filter(isUuid), "uuid")})`;
  const texts = sql`any(${arrayOf(subjects, "text")})`;
  // `offset 0` rules out parallel workers, which take longer to start than all these probes do.
  const rows = await ctx.db.execute<NamedRecord>(sql`
    select id::text, summary as name, '/approvals/' || id as link, null::text as currency, null::text as amount, null::text as mode
      from proposals where id = ${ids}
    union all select id::text, cause, '/exceptions/' || id, null, null, null from exceptions where id = ${ids}
    union all select id::text, cause, '/gaps/' || id, null, null, null from gaps where id = ${ids}
    union all select id::text, 'Payment ' || external_id, '/payments/' || id, currency, null, null from payments where id = ${ids}
    union all select id::text, 'Notification ' || external_id, '/inbox/' || id, null, null, null from notifications where id = ${ids}
    union all select id::text, 'Invoice ' || reference, '/invoices/' || id, currency, null, mode from invoices where id = ${ids}
    union all select id::text, 'Wallet ' || reference, '/wallets/' || id, currency, null, mode from wallets where id = ${ids}
    union all select t.id::text, 'Top-up of wallet ' || w.reference, '/wallets/' || w.id || '?topUp=' || t.id, w.currency, t.amount::text, w.mode
      from top_ups t join wallets w on w.id = t.wallet_id where t.id = ${ids}
    union all select c.id::text, 'Charge for ' || c.reference || ' on wallet ' || w.reference, '/wallets/' || w.id, w.currency, c.amount::text, w.mode
      from recurring_charges c join wallets w on w.id = c.wallet_id where c.id = ${ids}
    union all select id::text, 'Decision', '/decisions/' || id, null, null, null from decisions where id = ${ids}
    union all select id::text, 'Shadow comparison', '/reconciliations/shadow/' || id, null, null, mode from shadow_comparisons where id = ${ids}
    union all select id::text, 'Bank line of ' || booked_on, '/bank/lines/' || id, null, null, null from bank_lines where id = ${ids}
    union all select id::text, 'Bank statement', '/bank/statements/' || id, null, null, null from bank_statements where id = ${ids}
    union all select id::text, 'Bulk replay', '/replays/' || id, null, null, null from bulk_replays where id = ${ids}
    union all select r.id::text, 'Reconciliation of ' || s.name, '/reconciliations/' || r.id, null, null, null
      from reconciliations r join sources s on s.id = r.source_id where r.id = ${ids}
    union all select id::text, name, case when kind <> 'webhook' then '/settings/alerts' when removed_at is null then '/endpoints/' || id end,
      null, null, null from endpoints where id = ${ids}
    union all select id::text, name, '/settings/people', null, null, null from users where id = ${ids}
    union all select id::text, 'API key ' || name, '/settings/keys', null, null, null from api_keys where id = ${ids}
    union all select id::text, 'File ' || name, null, null, null, null from files where id = ${ids}
    union all select id collate "default", 'Message ' || type, '/messages/' || id, null, null, null from messages where id = ${texts}
    union all (select slug collate "default", name, '/sources/' || slug, null, null, null from sources where slug = ${texts} offset 0)`);
  return new Map(rows.map((row) => [row.id, { ...row, name: excerpt(row.name) }]));
}
