"use client";

import { Undo2 } from "lucide-react";
import Link from "next/link";
import { client, restUrl, type Outputs } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { ProposalDialog } from "@/components/approvals/proposal-dialog";
import { Prose } from "@/components/evidence/evidence";
import { StatusBadge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { formatAmount } from "@/components/ui/format";
import { Time } from "@/components/ui/time";

export type Decision = Outputs["decisions"]["get"];

const BADGES = {
  standing: { tone: "success", label: "In effect" },
  lapsed: { tone: "neutral", label: "No effect now" },
  reversed: { tone: "neutral", label: "Reversed" },
} as const;

const WHAT_REVERSING_DOES: Record<Decision["kind"], string> = {
  match: "The money goes back to where the payment's own reference puts it.",
  credit: "The money leaves the wallet, even if that takes it below zero.",
  grant: "The credit is taken back, even if that takes the wallet below zero.",
  adjustment: "Its ledger entry is reversed, and the difference opens again.",
  write_off: "Its ledger entry is reversed, and the money is owed again.",
  acceptance: "The exception opens again.",
  line_match: "What it booked is taken back, and the line is matched afresh by its own text.",
  set_aside: "The line is matched afresh by its own text, or waits for a person.",
};

function ReverseDialog({ id, kind }: Decision) {
  return (
    <ProposalDialog
      title="Reverse this decision"
      description={WHAT_REVERSING_DOES[kind]}
      trigger={<Button icon={Undo2}>Reverse</Button>}
      submitLabel="Reverse"
      unlessWaiting={{ link: `/decisions/${id}` }}
      propose={(_, grounds) => client.decisions.reverse({ id, ...grounds })}
    />
  );
}

function Standing({ status, amount, standing, currency }: Decision) {
  if (status === "lapsed") return <p className="text-muted">Later evidence left it nothing to do.</p>;
  if (status === "reversed" || standing === amount) return null;
  const now = formatAmount(standing, currency);
  return <p>{amount === null ? `That is ${now} now.` : `Later evidence reduced it to ${now}.`}</p>;
}

export function DecisionCard({ decision }: { decision: Decision }) {
  const { can } = useMe();
  const { summary, status, decidedBy, approvedBy, proposalId, evidence, fileId, reversedAt, reversedBy } = decision;
  return (
    <article aria-label={summary} className="card flex flex-wrap items-start gap-x-4 gap-y-2 p-4">
      <div className="flex min-w-0 flex-1 basis-64 flex-col gap-1">
        <div className="flex flex-wrap items-center gap-2">
          <h3 className="min-w-0 font-medium wrap-anywhere">{summary}</h3>
          <StatusBadge status={status} {...BADGES[status]} />
        </div>
        <Standing {...decision} />
        <Prose text={decision.reason} />
        {evidence && (
          <p className="text-muted">
            Evidence: <Prose text={evidence} />
          </p>
        )}
        <p className="flex flex-wrap gap-x-3 text-muted">
          <span>
            {decidedBy?.name ?? "The upgrade"}
            {approvedBy && `, approved by ${approvedBy.name}`}, <Time value={decision.decidedAt} format="minute" />
          </span>
          {proposalId && (
            <Link className="link" href={`/approvals/${proposalId}`}>
              Its proposal
            </Link>
          )}
          {fileId && can("read_bodies") && (
            <a className="link" href={restUrl(`/files/${fileId}`)} download>
              Its attachment
            </a>
          )}
        </p>
        {reversedAt && (
          <p className="text-muted">
            Reversed{reversedBy && ` by ${reversedBy.name}`}, <Time value={reversedAt} format="minute" />:{" "}
            <Prose text={decision.reversedBecause ?? ""} />
          </p>
        )}
      </div>
      {decision.canReverse && can("finance") && <ReverseDialog {...decision} />}
    </article>
  );
}
