"use client";

import { useQuery } from "@tanstack/react-query";
import { Columns3 } from "lucide-react";
import { useParams } from "next/navigation";
import { useState } from "react";
import { api, restUrl } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { WaitingProposals } from "@/components/approvals/waiting-proposals";
import { FileLink } from "@/components/evidence/evidence";
import { ModeBadge } from "@/components/ui/badge";
import { Banner } from "@/components/ui/banner";
import { Button, DownloadLink } from "@/components/ui/button";
import { PageHeader } from "@/components/ui/page";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { Time } from "@/components/ui/time";
import { DiscardDialog } from "./discard-dialog";
import { MappingStep } from "./mapping-step";
import { PullAgain } from "./pull-again";
import { RunBadge } from "./run-badge";
import { againstText } from "./run-list";
import { RunOutcome } from "./run-outcome";
import { Findings } from "./run-question";
import { RunReport } from "./run-report";
import type { Run } from "./types";

function Detail({ run }: { run: Run }) {
  const { can } = useMe();
  const { file, summary, requestedBy } = run;
  const isWaiting = run.status === "waiting";
  const hasEnded = isWaiting || run.status === "done" || run.status === "failed";
  const mayUndo = file && can("finance") && !run.signedAt && hasEnded;
  // The form belongs to one reading of the file, and so goes when the next begins.
  const reading = run.finishedAt?.getTime();
  const [mappingFor, setMappingFor] = useState<number>();
  const isMapping = reading !== undefined && mappingFor === reading;
  const unknownTypes = summary?.unknownTypes ?? [];
  return (
    <>
      <PageHeader
        title={`${run.sourceName}, ${run.range}`}
        back={{ href: "/reconciliations", label: "Reconciliations" }}
        description={
          <span className="flex flex-wrap items-center gap-x-1">
            {file ? <FileLink file={file} /> : againstText(run)}
            {summary?.layout && ` · ${summary.layout}`} · started <Time value={run.createdAt} />
            {requestedBy && ` by ${requestedBy.name || requestedBy.email}`}
          </span>
        }
        badges={
          <>
            <RunBadge run={run} />
            <ModeBadge mode={run.mode} />
          </>
        }
        actions={
          <>
            {(mayUndo || (isWaiting && can("finance"))) && <DiscardDialog id={run.id} isWaiting={isWaiting} />}
            {isWaiting && !file && can("triage") && <PullAgain id={run.id}>Pull again</PullAgain>}
            {mayUndo && run.status !== "failed" && (
              <Button
                icon={Columns3}
                aria-expanded={isMapping}
                onClick={() => setMappingFor(isMapping ? undefined : reading)}
              >
                {isMapping ? "Keep the mapping" : "Map again"}
              </Button>
            )}
            {summary && can("read_bodies") && (
              <DownloadLink href={restUrl(`/reconciliations/${run.id}/report`)}>Download report</DownloadLink>
            )}
          </>
        }
      />
      <RunOutcome run={run} />
      <WaitingProposals link={`/reconciliations/${run.id}`} />
      {mayUndo && !isMapping && unknownTypes.length > 0 && (
        <Banner
          tone="warning"
          title="Some rows are of a type that is not known"
          action={<Button onClick={() => setMappingFor(reading)}>Say what they mean</Button>}
        >
          They were not compared or booked: {unknownTypes.join(", ")}.
        </Banner>
      )}
      {mayUndo && (run.status === "failed" || isMapping) && <MappingStep run={run} />}
      {isWaiting && run.disagreement && !(mayUndo && isMapping) && <Findings found={run.disagreement} />}
      {summary && !(mayUndo && isMapping) && <RunReport run={run} summary={summary} />}
    </>
  );
}

export function RunPage() {
  const { id } = useParams<{ id: string }>();
  const query = useQuery(
    api.reconciliations.get.queryOptions({
      input: { id },
    }),
  );
  return <QueryBoundary query={query}>{(run) => <Detail run={run} />}</QueryBoundary>;
}
