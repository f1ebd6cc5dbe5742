import { sql, type SQL } from "drizzle-orm";
import { toMicros, type Micros } from "@/db/micros";
import { ledgerTotals, type TransferKind } from "@/db/schema/ledger";

/** The sum of one kind of transfer over the selected roll-ups, net of its reversals. */
export const netOf = (kind: TransferKind): SQL<Micros> =>
  sql`coalesce(sum(case when ${ledgerTotals.reversal} then -${ledgerTotals.amount} else ${ledgerTotals.amount} end)
    filter (where ${ledgerTotals.kind} = ${kind}), 0)`.mapWith(toMicros);
