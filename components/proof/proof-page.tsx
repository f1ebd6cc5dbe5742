"use client";

import { useQuery } from "@tanstack/react-query";
import Link from "next/link";
import { useQueryState } from "nuqs";
import { api, client } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { useAction } from "@/components/api/use-action";
import { Banner } from "@/components/ui/banner";
import { Button, ButtonLink } from "@/components/ui/button";
import { CopyBlock } from "@/components/ui/copy";
import { NothingYet } from "@/components/ui/empty";
import { formatCount } from "@/components/ui/format";
import { PageHeader, Section } from "@/components/ui/page";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { Table, type Column } from "@/components/ui/table";
import { Time } from "@/components/ui/time";
import { Outcome, SCOPES, VerificationReport, type Verification } from "./verification-report";

const RUNS_SHOWN = 15;

const total = ({ checks }: Verification, field: "checked" | "failed") =>
  formatCount(checks.reduce((sum, check) => sum + check[field], 0));

const COLUMNS: Column<Verification>[] = [
  { header: "Result", width: 120, cell: (run) => <Outcome status={run.status} /> },
  {
    header: "Started",
    cell: (run) => (
      <Link href={`/proof?run=${run.id}`} className="link">
        <Time value={run.startedAt} format="minute" />
      </Link>
    ),
  },
  { header: "Covered", width: 130, hideBelow: "sm", cell: (run) => SCOPES[run.scope] },
  { header: "Checked", width: 110, align: "right", hideBelow: "sm", cell: (run) => total(run, "checked") },
  { header: "Wrong", width: 90, align: "right", cell: (run) => total(run, "failed") },
];

export function ProofPage() {
  const runs = useQuery(api.verifications.list.queryOptions({ input: { limit: RUNS_SHOWN } }));
  const [chosenId, choose] = useQueryState("run");
  const chosen = runs.data?.data.slice(1).find(({ id }) => id === chosenId);
  const start = useAction(() => client.verifications.start(), { onSuccess: () => void choose(null) });
  const isRunning = runs.data?.data[0]?.status === "running";
  return (
    <>
      <PageHeader
        title="Proof"
        description="Quittance calculates the books again from what it stored, and compares: daily what has changed, and weekly everything. Verify now covers everything."
        actions={
          useMe().can("triage") && (
            <Button variant="primary" pending={start.isPending || isRunning} onClick={() => start.mutate()}>
              Verify now
            </Button>
          )
        }
      />
      <QueryBoundary query={runs}>
        {({ data: [latest, ...earlier] }) =>
          latest ? (
            <>
              {chosen && (
                <Banner
                  title="This is an earlier run"
                  action={<ButtonLink href="/proof">Show the latest</ButtonLink>}
                />
              )}
              <VerificationReport run={chosen ?? latest} />
              {earlier.length > 0 && (
                <Section title="Earlier runs">
                  <Table label="Earlier runs" rows={earlier} columns={COLUMNS} />
                </Section>
              )}
            </>
          ) : (
            <NothingYet title="The books have not been verified yet">
              The first run is due a day after set-up.
            </NothingYet>
          )
        }
      </QueryBoundary>
      <Section
        title="The drill"
        description="On a scratch database, it repeats a notification, kills a worker at three points, lets a top-up time out and replays a record. It prints a report that you can file."
      >
        <CopyBlock value="quittance drill" label="Command" />
      </Section>
    </>
  );
}
