"use client";

import { useQuery } from "@tanstack/react-query";
import Link from "next/link";
import { useParams, useRouter } from "next/navigation";
import { api, type Outputs } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { WaitingProposals } from "@/components/approvals/waiting-proposals";
import { DecisionCard } from "@/components/decisions/decision-card";
import { Amount } from "@/components/ui/amount";
import { Banner } from "@/components/ui/banner";
import { Button, ButtonLink } from "@/components/ui/button";
import { Id } from "@/components/ui/copy";
import { Facts } from "@/components/ui/facts";
import { formatAmount, formatDay } from "@/components/ui/format";
import { DetailLayout, PageHeader, Section } from "@/components/ui/page";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { accountName, LineBadge, pageOf, spellShare, useAccounts, type Share } from "./line";
import { MatchLineDialog, SetAsideDialog } from "./line-dialogs";
import { nextUnmatched } from "./next-line";

type Line = Outputs["bankLines"]["get"];

export function LinePage() {
  const { id } = useParams<{ id: string }>();
  const query = useQuery(api.bankLines.get.queryOptions({ input: { id } }));
  return <QueryBoundary query={query}>{(line) => <LineDetail key={line.id} line={line} />}</QueryBoundary>;
}

function Shares({ shares, currency }: { shares: Share[]; currency: string }) {
  return shares.map((share) => (
    <p key={share.id} className="flex justify-between gap-4">
      <Link className="link min-w-0 wrap-anywhere" href={pageOf(share)}>
        {spellShare(share)}
      </Link>
      <Amount value={share.amount} currency={currency} />
    </p>
  ));
}

function LineDecision({ id }: { id: string }) {
  const { data } = useQuery(api.decisions.get.queryOptions({ input: { id } }));
  return (
    data && (
      <Section title="Decision">
        <DecisionCard decision={data} />
      </Section>
    )
  );
}

function Suggestions({ line, onDone }: { line: Line; onDone?: () => void }) {
  return (
    <Section title="Suggestions">
      <ol className="card divide-y">
        {line.suggestions.map(({ reason, shares }, index) => (
          <li key={shares.map(({ id }) => id).join()} className="flex flex-wrap items-center gap-x-5 gap-y-2 px-4 py-3">
            <div className="flex min-w-0 flex-1 basis-56 flex-col gap-0.5">
              <Shares shares={shares} currency={line.currency} />
              <p className="text-muted">{reason}</p>
            </div>
            {onDone && (
              <MatchLineDialog
                line={line}
                shares={shares}
                reason="As suggested"
                trigger={<Button shortcut={String(index + 1)}>Take</Button>}
                onDone={onDone}
              />
            )}
          </li>
        ))}
      </ol>
    </Section>
  );
}

function LineDetail({ line }: { line: Line }) {
  const { id, state, currency, shares } = line;
  const router = useRouter();
  const mayDecide = useMe().can("finance") && state !== "discarded" && !line.proposalId;
  const account = useAccounts().data?.data.find((each) => each.id === line.accountId);
  const goOn = () => void nextUnmatched(line).then((href) => router.push(href));
  const onDone = () => state === "unmatched" && goOn();
  return (
    <>
      <PageHeader
        title={`${formatAmount(line.amount, currency)}${line.name ? ` ${line.amount.startsWith("-") ? "to" : "from"} ${line.name}` : ""}`}
        back={{ href: "/bank/lines", label: "Bank lines" }}
        badges={<LineBadge {...line} />}
        actions={
          <>
            {mayDecide && (
              <MatchLineDialog
                line={line}
                shares={shares}
                reason={state === "unmatched" ? "Matched by hand" : ""}
                trigger={<Button shortcut="m">{shares.length > 0 ? "Change the match" : "Match or split"}</Button>}
                onDone={onDone}
              />
            )}
            {mayDecide && state !== "aside" && <SetAsideDialog line={line} onDone={onDone} />}
            <Button shortcut="n" onClick={goOn}>
              Next unmatched
            </Button>
          </>
        }
      />
      <WaitingProposals link={`/bank/lines/${id}`} />
      {line.held && (
        <Banner
          title="It is not booked yet"
          action={<ButtonLink href={`/bank/statements/${line.statementId}`}>Open the statement</ButtonLink>}
        >
          Its statement has yet to be approved.
        </Banner>
      )}
      <DetailLayout
        aside={
          <Section title="Facts" card>
            <Facts
              facts={{
                Day: formatDay(line.bookedOn),
                Account: account && accountName(account),
                "Their account": line.counterAccount,
                "Bank's reference": line.reference,
                Statement: <Id value={line.statementId} href={`/bank/statements/${line.statementId}`} />,
                Payment: line.paymentId ? (
                  <Id value={line.paymentId} href={`/payments/${line.paymentId}`} />
                ) : undefined,
              }}
            />
          </Section>
        }
      >
        <Section title="Its text" card>
          {line.text ? (
            <p className="font-mono wrap-anywhere">{line.text}</p>
          ) : (
            <p className="text-muted">
              {line.text === null ? "Your role does not see texts, names or account numbers." : "It has none."}
            </p>
          )}
        </Section>
        {line.note && (
          <Section title={state === "unmatched" ? "Why it is unmatched" : "What it is for"} card>
            <Shares shares={shares} currency={currency} />
            <p className={shares.length > 0 ? "text-muted" : undefined}>{line.note}</p>
          </Section>
        )}
        {line.suggestions.length > 0 && !line.decisionId && (
          <Suggestions line={line} onDone={mayDecide ? onDone : undefined} />
        )}
        {line.decisionId && <LineDecision id={line.decisionId} />}
      </DetailLayout>
    </>
  );
}
