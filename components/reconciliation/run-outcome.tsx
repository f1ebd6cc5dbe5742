"use client";

import { Import } from "lucide-react";
import { useMe } from "@/components/api/me";
import { useWaitingProposals } from "@/components/approvals/waiting-proposals";
import { Banner } from "@/components/ui/banner";
import { Button, ButtonLink } from "@/components/ui/button";
import { plural } from "@/components/ui/format";
import { Progress } from "@/components/ui/progress";
import { Time } from "@/components/ui/time";
import { ApplyDialog } from "./gap-dialogs";
import { PullAgain } from "./pull-again";
import { openGapsText } from "./run-badge";
import { Question } from "./run-question";
import { SignDialog } from "./sign-dialog";
import type { Run } from "./types";

const STEPS = {
  reading: "Reading the official records",
  comparing: "Comparing",
  undoing: "Taking back its gaps",
  recording: "Recording the differences",
};

function Failure({ run }: { run: Run }) {
  const { can } = useMe();
  const action = run.file
    ? can("finance") && <ButtonLink href={`/reconciliations/new?source=${run.source}`}>Upload another file</ButtonLink>
    : can("triage") && <PullAgain id={run.id}>Try again</PullAgain>;
  const title = run.question
    ? "This file needs a few answers"
    : run.file
      ? "The file could not be read"
      : "It did not finish";
  return (
    <Banner tone={run.question ? "warning" : "danger"} role="alert" title={title} action={action}>
      {run.error}
    </Banner>
  );
}

/** Where the reconciliation stands in a sentence, with the next thing to do. */
export function RunOutcome({ run }: { run: Run }) {
  const { can } = useMe();
  const { summary, progress, signedBy } = run;
  const isApplying = useWaitingProposals(`/reconciliations/${run.id}`).some(
    ({ kind }) => kind === "apply_statement_rows",
  );
  if (run.status === "failed") return <Failure run={run} />;
  if (run.status === "waiting" && run.disagreement) return <Question run={run} found={run.disagreement} />;
  if (run.status === "discarded")
    return (
      <Banner
        role="status"
        title="Discarded"
        action={run.openGaps > 0 && <ButtonLink href={`/gaps?source=${run.source}`}>Open the gaps</ButtonLink>}
      >
        It checks no day, and the gaps that it found are closed.
        {run.openGaps > 0 && ` What it had booked is in no other record, which leaves ${openGapsText(run.openGaps)}.`}
      </Banner>
    );
  if (!summary)
    return (
      <div className="card p-4">
        <Progress label={progress ? STEPS[progress.step] : "Starting"} value={progress?.done} max={progress?.of} />
      </div>
    );

  const counts = `${plural(summary.records, "official record")} read; both sides agreed on ${plural(summary.agreed, "payment")}.`;
  if (signedBy)
    return (
      <Banner tone="success" title={`Signed off by ${signedBy.name || signedBy.email}`}>
        <Time value={run.signedAt} format="minute" />. {counts}
      </Banner>
    );
  if (run.openGaps === 0) {
    const title = summary.gaps > 0 ? "Every gap is closed" : "No gaps";
    if (run.bookings === "proposed")
      return (
        <Banner role="status" title={title}>
          {counts} It can be signed off once its fees and payouts are approved or declined.
        </Banner>
      );
    return (
      <Banner tone="success" role="status" title={title} action={can("finance") && <SignDialog id={run.id} />}>
        {counts}
      </Banner>
    );
  }

  const isOutage = run.occasion === "outage";
  const label = isOutage ? "Recover all" : "Apply all";
  const applyAll = run.canApply && !isApplying && can(run.file ? "finance" : "triage") && (
    <ApplyDialog
      title={isOutage ? "Recover what was missed" : "Apply the official records"}
      selection={{ reconciliationId: run.id }}
      trigger={
        <Button variant="primary" icon={Import}>
          {label}
        </Button>
      }
    />
  );
  return (
    <Banner
      tone="warning"
      role="status"
      title={`${openGapsText(run.openGaps)}${isOutage ? " after the outage" : ""}`}
      action={applyAll}
    >
      {counts} It can be signed off once its gaps are closed.
    </Banner>
  );
}
