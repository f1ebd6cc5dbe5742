"use client";

import { useQuery } from "@tanstack/react-query";
import Link from "next/link";
import { useParams } from "next/navigation";
import { api, client, restUrl, type Outputs } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { ProposalDialog } from "@/components/approvals/proposal-dialog";
import { WaitingProposals } from "@/components/approvals/waiting-proposals";
import { STATES, toastFor } from "@/components/bank-lines/line";
import { Amount } from "@/components/ui/amount";
import { Banner } from "@/components/ui/banner";
import { Button, ButtonLink, DownloadLink } from "@/components/ui/button";
import { Facts } from "@/components/ui/facts";
import { ActionDialog } from "@/components/ui/form/form-dialog";
import { formatBytes, formatCount, plural } from "@/components/ui/format";
import { DetailLayout, PageHeader, Section } from "@/components/ui/page";
import { Progress } from "@/components/ui/progress";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { Stat, Stats } from "@/components/ui/stat";
import { Table, type Column } from "@/components/ui/table";
import { Time } from "@/components/ui/time";
import { BankMappingStep } from "./bank-mapping-step";
import { spellDays, StatementBadge } from "./statement";

type Statement = Outputs["bankStatements"]["get"];

const FORMATS = { mt940: "MT940", camt: "camt.053", ofx: "OFX", table: "Table" };
const COUNTED = {
  payment: "Payments",
  payout: "Payouts",
  return: "Returns",
  aside: STATES.aside.label,
  unmatched: STATES.unmatched.label,
};

const PERIOD_COLUMNS: Column<Statement["periods"][number]>[] = [
  { header: "Account", cell: (row) => <span className="font-mono wrap-anywhere">{row.number}</span> },
  { header: "Days", cell: spellDays },
  {
    header: "Opening",
    align: "right",
    hideBelow: "sm",
    cell: (row) => <Amount value={row.opening} currency={row.currency} />,
  },
  { header: "Closing", align: "right", cell: (row) => <Amount value={row.closing} currency={row.currency} /> },
];

export function StatementPage() {
  const { id } = useParams<{ id: string }>();
  const query = useQuery(api.bankStatements.get.queryOptions({ input: { id } }));
  return <QueryBoundary query={query}>{(statement) => <StatementDetail statement={statement} />}</QueryBoundary>;
}

function DiscardDialog({ id, approval }: Statement) {
  const booked =
    approval === "approved" ? " The payments that they booked are taken back, once a second person approves." : "";
  return (
    <ActionDialog
      title="Discard the statement"
      description={`Its lines go, unless another statement lists them too.${booked} The file is kept.`}
      trigger={<Button>Discard</Button>}
      submitLabel="Discard"
      success={toastFor("Discarded")}
      danger
      onSubmit={(form) => client.bankStatements.discard({ id, reason: form.text("reason") })}
    />
  );
}

function Outcome({ statement }: { statement: Statement }) {
  const { id, states, lines, added, warning, approval } = statement;
  const mayAsk = useMe().can("finance");
  const known = (lines ?? 0) - (added ?? 0);
  const linesIn = (state: string) => `/bank/lines?statement=${id}&state=${state}`;
  return (
    <>
      {approval === "declined" && (
        <Banner
          tone="warning"
          title="Its transfers are not booked"
          action={
            mayAsk && (
              <ProposalDialog
                title="Ask for approval again"
                trigger={<Button>Ask again</Button>}
                submitLabel="Book them"
                propose={(_, grounds) => client.bankStatements.propose({ id, ...grounds })}
              />
            )
          }
        >
          Its approval was declined or withdrawn. Ask again, or discard it.
        </Banner>
      )}
      {warning && <Banner tone="warning">{warning}</Banner>}
      {known > 0 && (
        <Banner>{plural(known, "line was", "lines were")} known from other statements, and not added again.</Banner>
      )}
      <Stats>
        {Object.entries(COUNTED).map(([state, label]) => (
          <Stat
            key={state}
            label={label}
            value={
              <Link className="hover:underline" href={linesIn(state)}>
                {formatCount(states[state as keyof typeof COUNTED] ?? 0)}
              </Link>
            }
          />
        ))}
      </Stats>
      {Boolean(states.unmatched) && (
        <Banner tone="warning" action={<ButtonLink href={linesIn("unmatched")}>Open the unmatched lines</ButtonLink>}>
          {plural(states.unmatched ?? 0, "line needs", "lines need")} a person.
        </Banner>
      )}
    </>
  );
}

function StatementDetail({ statement }: { statement: Statement }) {
  const { id, status, file, format, error, question, proposalId } = statement;
  const { can } = useMe();
  const isMapping = status === "failed" && question !== null && can("finance");
  return (
    <>
      <PageHeader
        title={file.name}
        back={{ href: "/bank/statements", label: "Bank statements" }}
        badges={<StatementBadge {...statement} />}
        actions={
          <>
            {status === "done" && <ButtonLink href={`/bank/lines?statement=${id}`}>Show its lines</ButtonLink>}
            {can("read_bodies") && <DownloadLink href={restUrl(`/files/${file.id}`)}>Download</DownloadLink>}
            {can("finance") && (status === "done" || status === "failed") && <DiscardDialog {...statement} />}
          </>
        }
      />
      <WaitingProposals link={`/bank/statements/${id}`} />
      {status === "running" && (
        <Progress
          label={statement.lines === null ? "Reading the file" : `Matching ${plural(statement.lines, "line")}`}
        />
      )}
      {status === "failed" && (
        <Banner tone={question ? "warning" : "danger"} role="alert" title="Nothing of this file was taken in">
          {error}
        </Banner>
      )}
      {status === "done" && <Outcome statement={statement} />}
      {isMapping ? (
        <BankMappingStep id={id} />
      ) : (
        <DetailLayout
          aside={
            <Section title="Facts" card>
              <Facts
                facts={{
                  Format: format && FORMATS[format],
                  Size: formatBytes(file.size),
                  Uploaded: <Time value={statement.createdAt} format="minute" />,
                  By: statement.uploadedBy.name,
                  Approval: proposalId ? (
                    <Link className="link" href={`/approvals/${proposalId}`}>
                      Who asked, and who decided
                    </Link>
                  ) : (
                    status === "done" && statement.approval === "not_needed" && "Not needed: it books nothing"
                  ),
                }}
              />
            </Section>
          }
        >
          <Section title="What it covers">
            <Table
              label="What it covers"
              rows={statement.periods}
              columns={PERIOD_COLUMNS}
              empty={status === "running" ? "Not known yet." : "Nothing."}
            />
          </Section>
        </DetailLayout>
      )}
    </>
  );
}
