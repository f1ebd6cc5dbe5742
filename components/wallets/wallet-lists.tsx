"use client";

import { Plus } from "lucide-react";
import { api, client, type Outputs } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { useList } from "@/components/api/use-list";
import { Amount } from "@/components/ui/amount";
import { Button } from "@/components/ui/button";
import { Id } from "@/components/ui/copy";
import { NothingYet } from "@/components/ui/empty";
import { AmountField } from "@/components/ui/form/amount-field";
import { FieldRow, Select, TextField } from "@/components/ui/form/fields";
import { ActionDialog, FormDialog } from "@/components/ui/form/form-dialog";
import { formatAmount, formatDay, humanize } from "@/components/ui/format";
import { DataList } from "@/components/ui/list/data-list";
import { filter, useFilters } from "@/components/ui/list/filters";
import type { Column } from "@/components/ui/table";
import { Time } from "@/components/ui/time";
import { TopUpBadge, topUpPath, type TopUp, type Wallet } from "./status";

type Hold = Outputs["holds"]["get"];
type Charge = Outputs["recurringCharges"]["create"];

const AMOUNT: Column<{ amount: string; currency: string }> = {
  header: "Amount",
  width: 124,
  align: "right",
  cell: ({ amount, currency }) => <Amount value={amount} currency={currency} />,
};

const TOP_UP_COLUMNS: Column<TopUp>[] = [
  { header: "Why", cell: ({ why }) => <span title={why}>{why}</span> },
  AMOUNT,
  { header: "Status", width: 112, cell: (topUp) => <TopUpBadge {...topUp} /> },
  { header: "Idempotency key", width: 200, hideBelow: "md", cell: ({ key }) => <Id value={key} /> },
  { header: "Opened", width: 104, align: "right", hideBelow: "sm", cell: ({ openedAt }) => <Time value={openedAt} /> },
];

export function TopUps({ wallet: { id, topUp }, onOpen }: { wallet: Wallet; onOpen: (key: string) => void }) {
  return (
    <DataList
      label="Top-ups"
      list={useList(api.topUps.list, { id })}
      columns={TOP_UP_COLUMNS}
      href={({ key }) => topUpPath(id, key)}
      onOpen={({ key }) => onOpen(key)}
      empty={
        <NothingYet title="No top-ups yet">
          {topUp?.enabled ? "One opens when spending takes the wallet to its floor." : "They are off for this wallet."}
        </NothingYet>
      }
    />
  );
}

function ReleaseHold({ id, amount, currency, status }: Hold) {
  const canRelease = useMe().can("finance");
  if (status !== "open") return <span className="text-muted">{humanize(status)}</span>;
  if (!canRelease) return null;
  return (
    <FormDialog
      title="Release this hold"
      description={`${formatAmount(amount, currency)} becomes available again, and your app can no longer capture it.`}
      trigger={<Button size="sm">Release</Button>}
      submitLabel="Release"
      success="Released"
      onSubmit={() => client.holds.release({ id, idempotencyKey: `release:${id}` })}
    />
  );
}

const HOLD_COLUMNS: Column<Hold>[] = [
  {
    header: "Hold",
    cell: ({ id, reason, usageReference }) => [reason, usageReference].filter(Boolean).join(" · ") || id,
  },
  AMOUNT,
  { header: "Placed", width: 104, align: "right", hideBelow: "md", cell: (hold) => <Time value={hold.createdAt} /> },
  { header: "Expires", width: 104, align: "right", hideBelow: "sm", cell: (hold) => <Time value={hold.expiresAt} /> },
  { header: "Action", width: 100, align: "right", cell: (hold) => <ReleaseHold {...hold} /> },
];

const CLOSED = ["captured", "released", "expired"] as const;

export function Holds({ wallet: { id } }: { wallet: Wallet }) {
  const filters = useFilters({ holds: filter.oneOf(CLOSED) });
  const status = filters.values.holds;
  return (
    <DataList
      label={`${humanize(status ?? "open")} holds`}
      filters={filters}
      toolbar={
        <Select
          aria-label="Which holds"
          placeholder="Open"
          options={CLOSED}
          value={status ?? ""}
          onChange={({ target }) => filters.set({ holds: CLOSED.find((each) => each === target.value) })}
        />
      }
      list={useList(api.holds.list, { id, status })}
      columns={HOLD_COLUMNS}
      empty={
        <NothingYet title="Nothing is held">
          A hold reserves money until it is captured, released or expires.
        </NothingYet>
      }
    />
  );
}

function EndCharge({ id, reference, endedOn }: Charge) {
  const canEnd = useMe().can("finance");
  if (endedOn) return <span className="text-muted">Ended</span>;
  if (!canEnd) return null;
  return (
    <ActionDialog
      title={`End the charge for ${reference}`}
      description="Months that are already due must still be paid."
      trigger={<Button size="sm">End</Button>}
      submitLabel="End the charge"
      success="Ended"
      onSubmit={(form) => client.recurringCharges.end({ id, reason: form.text("reason") })}
    />
  );
}

const CHARGE_COLUMNS: Column<Charge>[] = [
  { header: "For", cell: ({ reference }) => reference },
  { ...AMOUNT, header: "A month" },
  {
    header: "Next due",
    width: 116,
    align: "right",
    hideBelow: "sm",
    cell: ({ nextDueOn }) => nextDueOn && formatDay(nextDueOn, { dateStyle: "medium" }),
  },
  { header: "Action", width: 84, align: "right", cell: (charge) => <EndCharge {...charge} /> },
];

export function RecurringCharges({ wallet: { id, currency, mode } }: { wallet: Wallet }) {
  const filters = useFilters({ charges: filter.oneOf(["ended"]) });
  const canAdd = useMe().can(mode === "live" ? "admin" : "finance");
  const add = (
    <FormDialog
      title="Add a recurring charge"
      trigger={<Button icon={Plus}>Add a charge</Button>}
      submitLabel="Add"
      success="Added"
      onSubmit={(form) =>
        client.recurringCharges.create({
          id,
          reference: form.text("reference"),
          amount: form.text("amount"),
          nextDueOn: form.optional("nextDueOn"),
        })
      }
    >
      <TextField name="reference" label="For" hint="For example, a phone number or a campaign." required />
      <FieldRow>
        <AmountField name="amount" label={`${currency} a month`} required />
        <TextField name="nextDueOn" type="date" label="First due" hint="If empty, it is posted now." />
      </FieldRow>
    </FormDialog>
  );
  return (
    <DataList
      label="Recurring charges"
      list={useList(api.recurringCharges.list, { id, ended: filters.values.charges === "ended" })}
      filters={filters}
      toolbar={
        <Select
          aria-label="Which charges"
          placeholder="Running"
          options={["ended"]}
          value={filters.values.charges ?? ""}
          onChange={({ target }) => filters.set({ charges: target.value ? "ended" : undefined })}
        />
      }
      columns={CHARGE_COLUMNS}
      actions={canAdd ? add : undefined}
      empty={<NothingYet title="No recurring charges">A monthly fee is posted once for each period.</NothingYet>}
    />
  );
}
