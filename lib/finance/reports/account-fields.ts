// The names under which `was` holds an account's settings. The dashboard imports this too.
import type { AccountRule } from "@/db/formats/general-ledger";

export const ACCOUNT_SETTINGS = ["code", "name", "taxCode"] as const;

export const accountKey = ({ account, source, currency, movement }: AccountRule): string =>
  `${account}:${source ?? ""}${(currency ?? movement) ? `:${currency ?? ""}:${movement ?? ""}` : ""}`;

export const accountField = (row: AccountRule, setting: (typeof ACCOUNT_SETTINGS)[number]): string =>
  accountKey(row) + (setting === "code" ? "" : `#${setting}`);

export const accountFields = (rows: AccountRule[]): Record<string, string | null> =>
  Object.fromEntries(rows.flatMap((row) => ACCOUNT_SETTINGS.map((name) => [accountField(row, name), row[name]])));
