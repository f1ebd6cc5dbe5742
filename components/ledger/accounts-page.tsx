"use client";

import { useQuery } from "@tanstack/react-query";
import Link from "next/link";
import { api } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { ExportLink } from "@/components/exports/export-link";
import { Section } from "@/components/ui/page";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { Table, type Column } from "@/components/ui/table";
import { ACCOUNTS } from "@/db/ledger-words";
import { AccountsDialog, NarrowDialog, useAccountTitle, type Account } from "./account-dialogs";
import { journalPath } from "./links";
import { CODE_COLUMN } from "./trial-balance";

function AccountLink({ row }: { row: Account }) {
  const title = useAccountTitle()(row);
  const account = ACCOUNTS.find((account) => account === row.account);
  if (!account || row.movement === "revaluation") return title;
  const filters = { source: row.source, currency: row.currency ?? undefined, kind: row.movement ?? undefined };
  return (
    <Link className="link" href={journalPath({ account, ...filters })}>
      {title}
    </Link>
  );
}

const NONE = <span className="text-muted">—</span>;

const COLUMNS: Column<Account>[] = [
  { header: "Account", cell: (row) => <AccountLink row={row} /> },
  { ...CODE_COLUMN, width: 90 },
  { header: "Name", cell: ({ name }) => <span className="wrap-anywhere">{name ?? NONE}</span> },
  { header: "Tax code", hideBelow: "sm", cell: ({ taxCode }) => taxCode ?? NONE },
  { header: "Holds", hideBelow: "md", cell: ({ meaning }) => <span className="text-muted">{meaning}</span> },
];

export function AccountsPage() {
  const accounts = useQuery(api.ledger.accounts.queryOptions({ input: {} }));
  const isFinance = useMe().can("finance");
  return (
    <QueryBoundary query={accounts}>
      {({ data }) => (
        <Section
          title="Accounts"
          description="Where each account is in your general ledger. Xero and DATEV go by code, and QuickBooks by name. The narrowest row that fits a line counts."
          actions={
            <>
              {isFinance && <AccountsDialog accounts={data} />}
              {isFinance && <NarrowDialog />}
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
