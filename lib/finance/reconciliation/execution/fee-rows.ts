// A statement may give a payment's fee a row of its own. Booked as an account fee, it would stand beside the same fee
// from the payment's notification, a pull or another layout.
import { sql } from "drizzle-orm";
import type { Signed } from "@/db/formats/official";
import { SAME_MOVEMENT_MS } from "@/lib/books/movements/twins";
import { transaction, type Context } from "@/lib/kernel/context";
import { DAY_MS, HOUR_MS } from "@/lib/kernel/durations";
import { paymentNamed } from "../compare/sides";
import { stagingOf } from "../compare/staging";
import { RULES } from "../runs/buckets";
import type { Job } from "../runs/lease";

type Taken = { row: { line: number; signed: Signed } };

export async function foldFeeRows(ctx: Context, { leaseId, source, tally }: Job): Promise<void> {
  const { official, movements } = stagingOf(leaseId);
  const fees = sql`(
    select number, item #>> '{record,reading,movements,0,feeOf}' collate "C" as key, fee.* from ${movements},
      json_to_record(item #> '{record,reading,movements,0}') fee(id text, amount numeric, currency text, at bigint)
    where item #> '{record,reading,movements,0,feeOf}' is not null and not exists (
      select from movements where external_id = fee.id collate "C" and source_id = ${source.id} and amount <> 0)) fee`;
  const taking = sql`delete from ${movements} where number in (select number from taken) returning item -> 'row' as row`;
  const [folded, known] = await transaction(
    ctx,
    async (tx) => {
      await tx.db.execute(sql`analyze ${official} (key), ${movements} (number)`);
      // Where the payment's row is in the file and has no fee, these are its fee.
      const ofRows = await tx.db.execute<Taken>(sql`
        with taken as (
          select distinct on (number) number, o.line, fee.amount from ${fees} join ${official} o using (key, currency)
          where kind = 'payment' and status = 'paid' and in_range and coalesce(o.fee, 0) = 0 and abs(o.at - fee.at) <= ${DAY_MS}
          order by number, o.line
        ), summed as (
          update ${official} o set fee = total, fee_currency = currency
          from (select line, sum(amount) as total from taken group by line) sums where sums.line = o.line
        ) ${taking}`);
      // Where it is in another statement, a row is the payment's fee if it is just what is booked as that.
      const ofPayments = await tx.db.execute<Taken>(sql`
        with taken as (
          select distinct on (key) number from ${fees}
          cross join lateral ${paymentNamed(source.id, sql`fee.key`)} named join payments on payments.id = named.id
          where (fees ->> fee.currency)::numeric = fee.amount
            and abs(extract(epoch from paid_at) * 1000 - fee.at) <= ${SAME_MOVEMENT_MS}
            and not exists (select from ${official} o where o.key = fee.key and o.fee <> 0 and in_range)
          order by key, number
        ) ${taking}`);
      return [ofRows, ofPayments];
    },
    { statementLimitMs: HOUR_MS },
  );
  const { buckets } = tally;
  for (const { row } of folded) buckets.put(row.line, buckets.place("aside", RULES.paymentFee), row.signed);
  for (const { row } of known) buckets.put(row.line, buckets.place("agreed"), row.signed);
}
