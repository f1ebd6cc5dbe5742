// The invoices and wallets that lines may be for.
import { sql, type SQL } from "drizzle-orm";
import { arrayOf } from "@/db/bulk";
import { toDecimal, toMicros, type Micros } from "@/db/micros";
import type { Context } from "@/lib/kernel/context";
import { groupBy } from "@/lib/kernel/grouping";
import { kinshipWith } from "./payer";
import { digitAnchorsIn, findReference, scan, wordAnchorsIn, type Occurrence } from "./references";
import type { Line } from "./verdict";

const MAX_OPEN_INVOICES = 20_000;

export interface Payable {
  kind: "invoice" | "wallet";
  id: string;
  reference: string;
  currency: string;
  customer: string | null;
  /** Both are zero for a wallet. `owed` leaves out what matched lines are about to pay. */
  amount: Micros;
  owed: Micros;
  /** An invoice's issue date, or the day on which a wallet was imported with a balance. */
  since: string | null;
}

export interface Mention extends Occurrence {
  payable: Payable;
}

/** Shares of lines that wait for an approval or in the inbox, less those that have come back since. */
const UNDER_WAY = sql`(
  select coalesce(sum(share.amount), 0) from bank_shares share
  where share.target_id = invoices.id and not exists (
    select from payments where external_id = share.line_id::text and received > 0
      and strpos(shares::text, share.target_id::text) > 0 offset 0
  ) and not exists (select from bank_shares back where back.target_id = share.line_id offset 0))`;

const BALANCE = sql`(amount - paid - written_off + kept)`;

const IS_OPEN = sql`status in ('open', 'partly_paid') and mode = 'live'`;

const INVOICE = sql`'invoice' as kind, id, reference, currency, customer, amount, ${BALANCE} - ${UNDER_WAY} as owed,
  issued_on::text as since`;

type Row = Omit<Payable, "amount" | "owed"> & { amount: string; owed: string; anchor: string };

/** Keeps one object for each, so that what a line of the batch pays is seen by the next. */
export class Payables {
  private readonly byId = new Map<string, Payable>();

  constructor(private readonly ctx: Context) {}

  private async select(query: SQL): Promise<{ anchor: string; payable: Payable }[]> {
    const rows = await this.ctx.db.execute<Record<keyof Row, never>>(query);
    return (rows as Row[]).map(({ anchor, amount, owed, ...row }) => {
      const payable = this.byId.get(row.id) ?? { ...row, amount: toMicros(amount), owed: toMicros(owed) };
      this.byId.set(row.id, payable);
      return { anchor, payable };
    });
  }

  pay(id: string, amount: Micros): void {
    const payable = this.byId.get(id);
    if (payable?.kind === "invoice") payable.owed -= amount;
  }

  /** What each line's text names. */
  async mentionedBy(lines: Pick<Line, "id" | "text">[]): Promise<Map<string, Mention[]>> {
    if (lines.length === 0) return new Map();
    const [wordy] = await this.ctx.db.execute(
      sql`select 1 from payable_names where anchor >= 'A' order by anchor limit 1`,
    );
    const anchors = lines.map(({ text }) => new Set([...digitAnchorsIn(text), ...(wordy ? wordAnchorsIn(text) : [])]));
    const distinct = new Set(anchors.flatMap((some) => [...some]));
    const found = await this.select(sql`
      select anchor, payable.* from payable_names, lateral (
        select ${INVOICE} from invoices where id = target_id and status <> 'canceled'
        union all
        select 'wallet', id, reference, currency, null, 0, 0, case when imported then created_at::date::text end
        from wallets where id = target_id
      ) payable where anchor = any(${arrayOf([...distinct], "text")})`);
    const byAnchor = groupBy(found, ({ anchor }) => anchor);
    return new Map(
      lines.map(({ id, text }, index) => {
        const likely = [...(anchors[index] ?? [])].flatMap((anchor) => byAnchor.get(anchor) ?? []);
        if (likely.length === 0) return [id, []];
        const scanned = scan(text);
        const mentions = likely.flatMap(({ payable }) =>
          findReference(scanned, payable.reference).map((occurrence) => ({ ...occurrence, payable })),
        );
        return [id, mentions.sort((a, b) => a.start - b.start)];
      }),
    );
  }

  private async open(condition: SQL): Promise<Payable[]> {
    const found = await this.select(sql`
      select ${INVOICE} from invoices where ${IS_OPEN} and ${condition}
      order by id desc limit ${MAX_OPEN_INVOICES}`);
    return found.map(({ payable }) => payable).reverse();
  }

  /** The open invoices on which one of these amounts is owed, from the oldest. */
  async owing(amounts: Micros[]): Promise<Payable[]> {
    const decimals = [...new Set(amounts)].map((amount) => toDecimal(amount));
    return amounts.length === 0 ? [] : this.open(sql`${BALANCE} = any(${arrayOf(decimals, "numeric")})`);
  }

  /** The latest open invoices that may be owed just a line's amount, or are its sender's, from the oldest. */
  async likelyFor(line: Line): Promise<Payable[]> {
    const customers = await this.ctx.db.execute<{ customer: string }>(sql`
      select distinct customer from invoices where ${IS_OPEN} and currency = ${line.currency} and customer is not null`);
    const kinship = kinshipWith(line);
    const senders = customers.flatMap(({ customer }) => (kinship(customer) === "same" ? customer : []));
    return this.open(sql`currency = ${line.currency} and (customer = any(${arrayOf(senders, "text")})
      or ${BALANCE} = ${toDecimal(line.amount)} or exists (select from bank_shares where target_id = invoices.id offset 0))`);
  }
}
