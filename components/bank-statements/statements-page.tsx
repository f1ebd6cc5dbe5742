"use client";

import { FileUp } from "lucide-react";
import { api, client } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { useList } from "@/components/api/use-list";
import { accountName, useAccountOptions, useAccounts, type Account } from "@/components/bank-lines/line";
import { Amount } from "@/components/ui/amount";
import { Banner } from "@/components/ui/banner";
import { Button } from "@/components/ui/button";
import { NothingYet } from "@/components/ui/empty";
import { EditDialog } from "@/components/ui/form/edit-form";
import { TextField } from "@/components/ui/form/fields";
import { formatAmount, formatCount, formatDay, plural } from "@/components/ui/format";
import { DataList } from "@/components/ui/list/data-list";
import { filter, SelectFilter, useFilters } from "@/components/ui/list/filters";
import { PageHeader, Section } from "@/components/ui/page";
import { Table, type Column } from "@/components/ui/table";
import { Time } from "@/components/ui/time";
import { spellDays, StatementBadge, type Statement } from "./statement";
import { UploadDialog } from "./upload-dialog";

const MAX_HOLES_SHOWN = 3;

const ACCOUNT_COLUMNS: Column<Account>[] = [
  {
    header: "Account",
    cell: ({ name, number }) => (
      <span className="wrap-anywhere">
        {name} <span className={name ? "font-mono text-muted" : "font-mono"}>{number}</span>
      </span>
    ),
  },
  {
    header: "Statements up to",
    hideBelow: "sm",
    cell: (row) => formatDay(row.coveredThrough, { dateStyle: "medium" }),
  },
  { header: "Unmatched", align: "right", hideBelow: "md", cell: (row) => formatCount(row.unmatched) },
  { header: "Balance", align: "right", cell: (row) => <Amount value={row.balance} currency={row.currency} /> },
];

const RENAME: Column<Account> = {
  header: "",
  align: "right",
  cell: ({ id, name, number }) => (
    <EditDialog
      key={id}
      title="Name the account"
      description={number}
      trigger={<Button size="sm">Name</Button>}
      saved={{ name }}
      read={(form) => ({ name: form.optional("name") ?? null })}
      save={(_, whole) => client.bankAccounts.update({ id, ...whole })}
    >
      {(opened) => (
        <TextField
          name="name"
          label="Name"
          hint="Leave it empty to show the number."
          defaultValue={opened.name ?? ""}
        />
      )}
    </EditDialog>
  ),
};

const COLUMNS: Column<Statement>[] = [
  { header: "File", cell: (row) => row.file.name },
  { header: "Status", width: 140, cell: (row) => <StatementBadge {...row} /> },
  {
    header: "Days",
    width: 230,
    hideBelow: "md",
    cell: ({ periods: [first, ...more] }) =>
      first && more.length === 0 ? spellDays(first) : first && plural(more.length + 1, "period"),
  },
  {
    header: "Lines",
    width: 80,
    align: "right",
    hideBelow: "sm",
    cell: (row) => row.lines !== null && formatCount(row.lines),
  },
  {
    header: "New",
    width: 80,
    align: "right",
    hideBelow: "sm",
    cell: (row) => row.added !== null && formatCount(row.added),
  },
  { header: "Uploaded", width: 120, align: "right", hideBelow: "lg", cell: (row) => <Time value={row.createdAt} /> },
];

function MissingDays({ account }: { account: Account }) {
  const holes = account.missing.slice(-MAX_HOLES_SHOWN);
  const earlier = account.missing.length - holes.length;
  return (
    <Banner tone="warning" title={`Days are missing for ${accountName(account)}`}>
      {holes.map(({ difference, ...days }) => (
        <p key={days.firstDay}>
          {spellDays(days)}
          {difference && `: the balance changed by ${formatAmount(difference, account.currency)} that no line explains`}
          .
        </p>
      ))}
      {earlier > 0 && <p>And {plural(earlier, "earlier stretch", "earlier stretches")}.</p>}
    </Banner>
  );
}

export function StatementsPage() {
  const mayUpload = useMe().can("finance");
  const filters = useFilters({ account: filter.text });
  const list = useList(api.bankStatements.list, filters.values);
  const accounts = useAccounts().data?.data ?? [];
  const options = useAccountOptions();
  return (
    <>
      <PageHeader
        title="Bank statements"
        description="Your bank's statements, and the accounts that they name."
        actions={mayUpload && <UploadDialog />}
      />
      {accounts.map((account) => account.missing.length > 0 && <MissingDays key={account.id} account={account} />)}
      {accounts.length > 0 && (
        <Section title="Accounts">
          <Table
            label="Accounts"
            rows={accounts}
            columns={mayUpload ? [...ACCOUNT_COLUMNS, RENAME] : ACCOUNT_COLUMNS}
          />
        </Section>
      )}
      <Section title="Statements">
        <DataList
          label="Statements"
          list={list}
          filters={filters}
          columns={COLUMNS}
          href={(row) => `/bank/statements/${row.id}`}
          toolbar={
            options.length > 0 ? (
              <SelectFilter label="Account" options={options} {...filters.bind("account")} />
            ) : undefined
          }
          empty={
            <NothingYet icon={FileUp} title="No statements yet">
              Upload one to see which payouts reached the bank, and to book the transfers that pay your invoices. A
              script can use <code>POST /api/v1/bank-statements</code>.
            </NothingYet>
          }
        />
      </Section>
    </>
  );
}
