"use client";

import { client, type Outputs } from "@/components/api/client";
import { useSourceName } from "@/components/lookups/source-name";
import { useSourceOptions } from "@/components/lookups/source-filter";
import { Button } from "@/components/ui/button";
import { EditDialog } from "@/components/ui/form/edit-form";
import { FieldRow, SelectField, TextField } from "@/components/ui/form/fields";
import { FormDialog } from "@/components/ui/form/form-dialog";
import type { FormValues } from "@/components/ui/form/values";
import type { AccountRule } from "@/db/formats/general-ledger";
import { JOURNAL_ACCOUNTS, JOURNAL_MOVEMENTS } from "@/db/formats/journal-words";
import { ACCOUNT_SETTINGS, accountField, accountFields, accountKey } from "@/lib/finance/reports/account-fields";
import { ledgerLabel } from "@/lib/registers/ledger/labels";

export type Account = Outputs["ledger"]["accounts"]["data"][number];

const SETTINGS = {
  code: { label: "Code", maxLength: 64 },
  name: { label: "Name", maxLength: 200 },
  taxCode: { label: "Tax code", maxLength: 50 },
};

export function useAccountTitle() {
  const nameOf = useSourceName();
  return ({ account, source, currency, movement }: Pick<AccountRule, "account" | "source" | "currency" | "movement">) =>
    [ledgerLabel(account), source && nameOf(source), currency, movement && ledgerLabel(movement)]
      .filter(Boolean)
      .join(" · ");
}

const GRID = "grid grid-cols-[1fr_2fr_1fr] items-center gap-x-2 gap-y-1 sm:grid-cols-[2fr_1fr_2fr_1fr]";

function AccountRows({ rows }: { rows: Account[] }) {
  const titleOf = useAccountTitle();
  return (
    <div className="flex flex-col gap-2">
      <div aria-hidden className={`${GRID} text-xs font-medium text-muted`}>
        <span className="max-sm:hidden">Account</span>
        {ACCOUNT_SETTINGS.map((setting) => (
          <span key={setting}>{SETTINGS[setting].label}</span>
        ))}
      </div>
      {rows.map((row) => (
        <div key={accountKey(row)} className={GRID}>
          <span title={row.meaning} className="wrap-anywhere max-sm:col-span-3">
            {titleOf(row)}
          </span>
          {ACCOUNT_SETTINGS.map((setting) => (
            <input
              key={setting}
              name={accountField(row, setting)}
              aria-label={`${SETTINGS[setting].label} of ${titleOf(row)}`}
              defaultValue={row[setting] ?? ""}
              maxLength={SETTINGS[setting].maxLength}
              autoComplete="off"
              className="control min-w-0"
            />
          ))}
        </div>
      ))}
    </div>
  );
}

export function AccountsDialog({ accounts }: { accounts: Account[] }) {
  function changeOf(row: Account, changes: Record<string, unknown>) {
    const changed = ACCOUNT_SETTINGS.filter((setting) => accountField(row, setting) in changes);
    if (changed.length === 0) return [];
    const { account, source, currency, movement } = row;
    const values = Object.fromEntries(changed.map((setting) => [setting, changes[accountField(row, setting)] ?? ""]));
    const only = { source: source ?? undefined, currency: currency ?? undefined, movement: movement ?? undefined };
    return { account, ...only, ...values };
  }
  return (
    <EditDialog
      title="Accounts in your general ledger"
      description="A narrower row that is left empty follows the wider one. Journals that are fixed keep what they had."
      trigger={<Button>Set accounts</Button>}
      placement="wide"
      success="Accounts saved"
      saved={accounts}
      fieldsOf={accountFields}
      read={(form, rows) =>
        Object.fromEntries(Object.keys(accountFields(rows)).map((field) => [field, form.optional(field) ?? null]))
      }
      save={(changes) =>
        client.ledger.setCodes({ was: changes.was, codes: accounts.flatMap((row) => changeOf(row, changes)) })
      }
    >
      {(rows) => <AccountRows rows={rows} />}
    </EditDialog>
  );
}

const labelled = (words: readonly string[]) => words.map((value) => ({ value, label: ledgerLabel(value) }));

function narrow(form: FormValues) {
  const change = {
    account: form.choice("account", JOURNAL_ACCOUNTS),
    source: form.optional("source"),
    currency: form.optional("currency"),
    movement: JOURNAL_MOVEMENTS.find((movement) => movement === form.text("movement")),
    code: form.optional("code"),
    name: form.optional("name"),
    taxCode: form.optional("taxCode"),
  };
  if (!(change.code ?? change.name ?? change.taxCode)) throw new Error("code: give a code, a name or a tax code");
  return client.ledger.setCodes({ codes: [change] });
}

export function NarrowDialog() {
  const sources = useSourceOptions();
  return (
    <FormDialog
      title="Narrow an account"
      description="Such as a bank account for each currency, fees for each provider, or refunds apart from sales."
      trigger={<Button>Narrow an account</Button>}
      submitLabel="Save"
      success="Account saved"
      onSubmit={narrow}
    >
      <SelectField name="account" label="Account" options={labelled(JOURNAL_ACCOUNTS)} />
      <FieldRow>
        <SelectField name="source" label="Source" placeholder="Any" options={sources} />
        <TextField name="currency" label="Currency" placeholder="Any" maxLength={3} />
        <SelectField name="movement" label="Movement" placeholder="Any" options={labelled(JOURNAL_MOVEMENTS)} />
      </FieldRow>
      <FieldRow>
        {ACCOUNT_SETTINGS.map((setting) => (
          <TextField key={setting} name={setting} {...SETTINGS[setting]} />
        ))}
      </FieldRow>
    </FormDialog>
  );
}
