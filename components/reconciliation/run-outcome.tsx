"use client";

import { Import, RotateCw, Signature } from "lucide-react";
import { client } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { useAction } from "@/components/api/use-action";
import { Banner } from "@/components/ui/banner";
import { Button, ButtonLink } from "@/components/ui/button";
import { TextArea } from "@/components/ui/form/fields";
import { FormDialog } from "@/components/ui/form/form-dialog";
import { plural } from "@/components/ui/format";
import { Progress } from "@/components/ui/progress";
import { Time } from "@/components/ui/time";
import { ApplyDialog } from "./gap-dialogs";
import { openGapsText } from "./run-badge";
import type { Run } from "./types";

const STEPS = {
  reading: "Reading the official records",
  comparing: "Comparing",
  recording: "Recording the differences",
};

function Failure({ run }: { run: Run }) {
  const { can } = useMe();
  const retry = useAction(() => client.reconciliations.retry({ id: run.id }));
  const action = run.file
    ? can("finance") && <ButtonLink href={`/reconciliations/new?source=${run.source}`}>Upload another file</ButtonLink>
    : can("triage") && (
        <Button icon={RotateCw} pending={retry.isPending} onClick={() => retry.mutate()}>
          Try again
        </Button>
      );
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

function SignDialog({ run }: { run: Run }) {
  return (
    <FormDialog
      title="Sign off"
      description="The report is fixed with your name on it, with its gaps and their evidence, and never changes again."
      trigger={
        <Button variant="primary" icon={Signature}>
          Sign off
        </Button>
      }
      submitLabel="Sign off"
      success="Signed off"
      onSubmit={(form) => client.reconciliations.sign({ id: run.id, reason: form.optional("reason") })}
    >
      <TextArea name="reason" label="Note" hint="Optional. It is printed in the report." rows={2} />
    </FormDialog>
  );
}

/** Where the reconciliation stands in a sentence, with the next thing to do. */
export function RunOutcome({ run }: { run: Run }) {
  const { can } = useMe();
  const { summary, progress, signedBy } = run;
  if (run.status === "failed") return <Failure run={run} />;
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
    return (
      <Banner tone="success" role="status" title={title} action={can("finance") && <SignDialog run={run} />}>
        {counts}
      </Banner>
    );
  }

  const isOutage = run.occasion === "outage";
  const label = isOutage ? "Recover all" : "Apply all";
  const applyAll = run.canApply && can(run.file ? "finance" : "triage") && (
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
