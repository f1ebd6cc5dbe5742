"use client";

import { useQuery } from "@tanstack/react-query";
import Link from "next/link";
import { api, client, type Outputs } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { ExportLink } from "@/components/exports/export-link";
import { Button } from "@/components/ui/button";
import { EditDialog } from "@/components/ui/form/edit-form";
import { FieldRow, TextField } from "@/components/ui/form/fields";
import { Section } from "@/components/ui/page";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { Table, type Column } from "@/components/ui/table";
import { ledgerLabel } from "@/lib/registers/ledger/labels";
import { journalPath } from "./links";
import { AccountName, CODE_COLUMN } from "./trial-balance";

type Account = Outputs["ledger"]["accounts"]["data"][number];

const COLUMNS: Column<Account>[] = [
  {
    header: "Account",
    cell: ({ account, source }) => (
      <Link className="link" href={journalPath({ account, source })}>
        <AccountName account={account} source={source} />
      </Link>
    ),
  },
  CODE_COLUMN,
  { header: "Holds", hideBelow: "sm", cell: ({ meaning }) => <span className="text-muted">{meaning}</span> },
];

export function AccountsPage() {
  const accounts = useQuery(api.ledger.accounts.queryOptions({ input: {} }));
  const { can } = useMe();
  return (
    <QueryBoundary query={accounts}>
      {({ data }) => (
        <Section
          title="Accounts"
          description="The codes are those of your general ledger. The daily journal is exported under them."
          actions={
            <>
              {can("finance") && <CodesDialog accounts={data} />}
              <ExportLink of={api.ledger.accounts} />
            </>
          }
        >
          <Table label="Accounts" rows={data} columns={COLUMNS} />
        </Section>
      )}
    </QueryBoundary>
  );
}

const fieldOf = ({ account, source }: Account) => `${account}:${source ?? ""}`;

function CodesDialog({ accounts }: { accounts: Account[] }) {
  return (
    <EditDialog
      title="Account codes"
      description="A source without a code uses that of the provider balance. Closed months keep the codes that they had."
      trigger={<Button>Set codes</Button>}

      success="Codes saved"
      saved={accounts}
      fieldsOf={(rows) => Object.fromEntries(rows.map((row) => [fieldOf(row), row.code]))}
      read={(form, rows) => Object.fromEntries(rows.map((row) => [fieldOf(row), form.optional(fieldOf(row)) ?? null]))}
      save={(changes) =>
        client.ledger.setCodes({
          was: changes.was,
          codes: accounts
            .filter((row) => fieldOf(row) in changes)
            .map((row) => ({
              account: row.account,
              source: row.source ?? undefined,
              code: changes[fieldOf(row)] ?? "",
            })),
        })
      }
    >
      {(rows) => (
        <FieldRow>
          {rows.map((row) => (
            <TextField
              key={fieldOf(row)}
              name={fieldOf(row)}
              label={row.source ? `Balance of ${row.source}` : ledgerLabel(row.account)}
              defaultValue={row.code ?? ""}
              maxLength={64}
              mono
            />
          ))}
        </FieldRow>
      )}
    </EditDialog>
  );
}
