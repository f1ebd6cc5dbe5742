import { sql, type SQL } from "drizzle-orm";
import { toMicros } from "@/db/micros";
import type { TransferKind } from "@/db/schema/ledger";
import { formatAmount } from "@/lib/kernel/money/amount";
import { MOVEMENT_GROUPS, type GroupName } from "./movement-groups";

/** A decimal from Postgres, as the API shows amounts. */
export const shown = (decimal: string, currency: string): string => formatAmount(toMicros(decimal), currency);

/** Several of a row's decimals, as the API shows amounts. */
export const shownFields = <Name extends string>(row: Record<Name | "currency", string>, names: readonly Name[]) =>
  Object.fromEntries(names.map((name) => [name, shown(row[name], row.currency)])) as Record<Name, string>;

/** For a select list: the sum of the column `change` under each name's condition. */
export const sumsWhere = (conditions: Record<string, SQL>, sign: 1 | -1 = 1): SQL =>
  sql.join(
    Object.entries(conditions).map(
      ([name, condition]) =>
        sql`${sql.raw(String(sign))} * coalesce(sum(change) filter (where ${condition}), 0) as ${sql.identifier(name)}`,
    ),
    sql`, `,
  );

export type Movement = TransferKind | GroupName;

const isGroup = (movement: string): movement is GroupName => movement in MOVEMENT_GROUPS;

/** A condition on the columns `kind` and `reversal`, which transfers and their totals both have. */
export function isMovement(movement: Movement): SQL {
  if (!isGroup(movement)) return sql`kind = ${movement}`;
  const { kinds, reversal } = MOVEMENT_GROUPS[movement];
  return reversal === undefined ? sql`kind in ${kinds}` : sql`(kind in ${kinds} and reversal = ${reversal})`;
}

/** Joined to `ledger_totals`, gives each of its rows twice: as its debit and as its credit, which counts negative. */
export const SIDES = sql`cross join lateral (values (debit, amount), (credit, -amount)) side(account, change)
  left join sources on sources.id = source_id and side.account = 'provider_balance'`;

/** For a query with `SIDES`: the code for the source or the currency, or else the account's. */
export const CODE = sql`(
  select code from account_codes codes
  where codes.account = side.account and (codes.source_id is null or codes.source_id = sources.id)
    and (codes.currency is null or codes.currency = ledger_totals.currency) and movement is null and code is not null
  order by codes.source_id nulls last, codes.currency nulls last limit 1)`;
