"use client";

import { useQuery } from "@tanstack/react-query";
import { api, client, restUrl, type Outputs } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { useAction } from "@/components/api/use-action";
import { EvidenceFields, Prose, readEvidence, requireEvidence } from "@/components/evidence/evidence";
import { ExportLink } from "@/components/exports/export-link";
import { journalPath } from "@/components/ledger/links";
import { RecordDialog } from "@/components/ledger/record-dialog";
import { Button } from "@/components/ui/button";
import { NothingYet } from "@/components/ui/empty";
import { AmountField } from "@/components/ui/form/amount-field";
import { FormDialog } from "@/components/ui/form/form-dialog";
import { formatDay } from "@/components/ui/format";
import { Section } from "@/components/ui/page";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { addDays } from "@/lib/kernel/calendar/days";
import type { Month, ReportProps } from "./month";
import { RollForward, RollForwards } from "./roll-forward";

type Balance = Outputs["months"]["providerBalances"]["data"][number];

export function ProviderBalances({ month, mode }: ReportProps) {
  const input = { month: month.month, mode };
  const balances = useQuery(api.months.providerBalances.queryOptions({ input }));
  const editable = useMe().can("finance") && month.status === "open";
  return (
    <Section
      title="Provider balances"
      description="What each provider should hold at the month's end, beside its own figure."
      actions={
        <>
          {editable && <RecordDialog day={month.lastDay} />}
          <ExportLink of={api.months.providerBalances} input={input} />
        </>
      }
    >
      <QueryBoundary query={balances}>
        {({ data }) =>
          data.length === 0 ? (
            <NothingYet title={`No provider held ${mode} money by the end of this month`} />
          ) : (
            <RollForwards>
              {data.map((balance) => (
                <BalanceCard
                  key={`${balance.source} ${balance.currency}`}
                  month={month}
                  balance={balance}
                  editable={editable}
                />
              ))}
            </RollForwards>
          )
        }
      </QueryBoundary>
    </Section>
  );
}

function BalanceCard({ month, balance, editable }: { month: Month; balance: Balance; editable: boolean }) {
  const { source, mode, currency, evidence, fileId } = balance;
  const { can } = useMe();
  const account = { mode, source, currency, account: "provider_balance" };
  const listed = (kind: string) => journalPath({ ...account, kind, first: month.firstDay, last: month.lastDay });
  const through = (last: string) => journalPath({ ...account, last });
  const pull = useAction(() => client.months.pullBalance({ month: month.month, source }), { success: "Pulled" });
  return (
    <RollForward
      title={`${balance.name}, ${currency}`}
      currency={currency}
      difference={balance.difference}
      lines={[
        { label: "Opening", amount: balance.opening, href: through(addDays(month.firstDay, -1)) },
        { sign: "+", label: "Payments", amount: balance.payments, href: listed("payment") },
        { sign: "−", label: "Refunds", amount: balance.refunds, href: listed("refund") },
        { sign: "−", label: "Disputes", amount: balance.disputes, href: listed("dispute") },
        { sign: "−", label: "Fees", amount: balance.fees, href: listed("fee") },
        { sign: "−", label: "Payouts", amount: balance.payouts, href: listed("payout") },
        { sign: "+", label: "Conversions", amount: balance.conversions, href: listed("conversion") },
        { sign: "+", label: "Other", amount: balance.other, href: listed("other") },
        { sign: "=", label: "Closing", amount: balance.closing, href: through(month.lastDay) },
        { label: "The provider's figure", amount: balance.providerBalance },
      ]}
    >
      {balance.origin && (
        <p className="text-xs text-muted">
          {balance.origin === "stated" && "Stated by finance. "}
          {evidence && <Prose text={evidence} />}{" "}
          {fileId && can("read_bodies") && (
            <a className="link" download href={restUrl(`/files/${fileId}`)}>
              Download the statement
            </a>
          )}
        </p>
      )}
      {editable && (
        <div className="flex flex-wrap gap-2">
          <StateDialog month={month} balance={balance} />
          {month.pullable.includes(source) && (
            <Button size="sm" pending={pull.isPending} onClick={() => pull.mutate()}>
              Pull it from the API
            </Button>
          )}
        </div>
      )}
    </RollForward>
  );
}

function StateDialog({
  month: { month, lastDay, timeZone },
  balance: { source, name, currency },
}: {
  month: Month;
  balance: Balance;
}) {
  return (
    <FormDialog
      title="State the provider's figure"
      description={`What ${name} says it held at the end of ${formatDay(lastDay)} in ${timeZone}, pending money included. It moves no money.`}
      trigger={<Button size="sm">State the figure</Button>}
      submitLabel="Save"
      onSubmit={async (form) => {
        requireEvidence(form);
        return client.months.stateBalance({
          month,
          source,
          currency,
          amount: form.text("amount"),
          ...(await readEvidence(form)),
        });
      }}
    >
      <AmountField name="amount" label={`Balance in ${currency}`} required />
      <EvidenceFields />
    </FormDialog>
  );
}
