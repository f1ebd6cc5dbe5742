// A list within a range of dates runs by date, since a payment may be heard of long after its day.
import { and, sql, type SQL } from "drizzle-orm";
import { z } from "zod";
import type { Mode } from "@/db/columns";
import { isWalked } from "@/db/newest-ids";
import { payments, type Payment } from "@/db/schema/payments";
import { sources } from "@/db/schema/sources";
import { id } from "@/lib/kernel/api/fields";
import { readCursor } from "@/lib/kernel/api/paging";

/** A payment's date, spelt as reconciliation spells it, so that both use one index. */
export const paymentDate = sql`coalesce(${payments.paidAt}, ${payments.createdAt})`;

export const datedCursor = (payment: Payment): string =>
  `${(payment.paidAt ?? payment.createdAt).toISOString()}_${payment.id}`;

const cursorShape = z.tuple([z.iso.datetime().refine((at) => at >= "1970"), id]);

function beyond(cursor: string): SQL {
  const [at, lastId] = readCursor(cursor.split("_"), cursorShape);
  return sql`${paymentDate} <= ${at}::timestamptz and (${paymentDate} < ${at}::timestamptz or ${payments.id} < ${lastId})`;
}

interface Range {
  mode?: Mode;
  sourceId: number | undefined;
  from: Date | undefined;
  to: Date | undefined;
  cursor: string | undefined;
  where: SQL | undefined;
  limit: number;
}

/** The condition that keeps each source's latest payments of the range. */
export function amongLatest({ from, to, cursor, where, limit, ...walk }: Range): SQL {
  const wanted = and(
    sql`${payments.sourceId} = source.id`,
    from && sql`${paymentDate} >= ${from}`,
    to && sql`${paymentDate} < ${to}`,
    cursor ? beyond(cursor) : undefined,
    where,
  );
  return sql`${payments.id} = any(array(
    select latest.id from ${sources} as source, lateral (
      select ${payments.id} from ${payments} where ${wanted} order by ${paymentDate} desc, ${payments.id} desc limit ${limit}
    ) latest
    where ${isWalked(walk)}
  ))`;
}
