// A bank line holds a name, an account number and free text. Erasing keeps its day, its amount and its fingerprint.
import { sql } from "drizzle-orm";
import { arrayOf } from "@/db/bulk";
import { lockMatching } from "@/lib/finance/bank-matching/queue";
import type { Transaction } from "@/lib/kernel/context";
import { mentionsEmail, type Customer } from "./mentions";

const CUSTOMER_IN_JSON = String.raw`"customer":"([^"\\]|\\.)*"`;

/** What a request found of the customer at the bank. */
interface Erased {
  /** Those of the references that are a sender's whole name, an account number or an invoice's. */
  known: string[];
  paymentIds: string[];
}

/**
 * Their lines are those that paid their invoices, that are their payments, or that have their name, account or address,
 * and then all others with one of those accounts. Their invoices lose the customer, and rules about them go.
 */
export async function eraseAtBank(tx: Transaction, { email, references }: Customer): Promise<Erased> {
  await lockMatching(tx);
  const given = arrayOf(references, "text");
  const [erased] = await tx.db.execute<Record<keyof Erased, string[]>>(sql`
    with terms as (select term, upper(replace(term, ' ', '')) as plain from unnest(${given}) term),
    named_invoices as (
      select id, reference from invoices where reference = any(${given}) or ${mentionsEmail(sql`customer`, email)}
        or id in (select invoice_id from payments where external_id = any(${given}))
    ),
    direct as (
      select id, name, counter_account from bank_lines
      where id::text = any(${given}) or ${mentionsEmail(sql`replace(text, chr(10), '')`, email)}
        or upper(replace(name, ' ', '')) in (select plain from terms) or upper(replace(counter_account, ' ', '')) in (select plain from terms)
        or id in (select line_id from bank_shares where target_id in (select id from named_invoices))
    ), theirs as (
      update bank_lines set text = '', name = null, counter_account = null
      where id in (select id from direct) or id in (select line_id from bank_shares where target_id in (select id from direct))
        or (counter_account in (select counter_account from direct) and state <> 'payout')
      returning id
    ), unnamed as (
      update invoices set customer = null
      where customer is not null and (id in (select id from named_invoices) or upper(replace(customer, ' ', '')) in (select plain from terms)
        or id in (select target_id from bank_shares where line_id in (select id from theirs)))
      returning id
    ), untold as (
      update messages set body = regexp_replace(body, ${CUSTOMER_IN_JSON}, '"customer":null')
      where subject_id = any(array(select id from unnamed)) and type like 'invoice.%' and body is not null
    ), unruled as (
      delete from bank_rules where name in (select name from direct) or counter_account in (select counter_account from direct)
    )
    select
      to_json(array(
        select term from terms where term in (select reference from named_invoices)
          or exists (select from direct where plain in (upper(replace(name, ' ', '')), upper(replace(counter_account, ' ', ''))))
          or exists (select from invoices where upper(replace(customer, ' ', '')) = plain)
      )) as known,
      to_json(array(select payments.id from payments where external_id in (select id::text from theirs))) as "paymentIds"`);
  return erased ?? { known: [], paymentIds: [] };
}
