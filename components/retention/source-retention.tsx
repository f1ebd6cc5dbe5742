"use client";

import { useQuery } from "@tanstack/react-query";
import { api, client, type Outputs } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { Button } from "@/components/ui/button";
import { EditDialog } from "@/components/ui/form/edit-form";
import { TextField } from "@/components/ui/form/fields";
import { plural } from "@/components/ui/format";
import { Section } from "@/components/ui/page";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { EraseDialog, RecentErasures } from "./erasures";

export function SourceRetention({ slug }: { slug: string }) {
  const { can } = useMe();
  const policy = useQuery(api.retention.get.queryOptions({ input: { slug } }));
  return (
    <Section
      title="Retention"
      actions={
        can("admin") && (
          <>
            {policy.data && <PeriodDialog slug={slug} {...policy.data} />}
            <EraseDialog />
          </>
        )
      }
    >
      <QueryBoundary query={policy}>
        {({ days }) => (
          <p className="card px-4 py-3">
            {days === null
              ? "Raw bodies and headers are kept forever."
              : `Raw bodies and headers expire after ${plural(days, "day")}. Identities, amounts and the ledger stay.`}
          </p>
        )}
      </QueryBoundary>
      {can("read_admin") && <RecentErasures />}
    </Section>
  );
}

function PeriodDialog({ slug, days, minimumDays }: { slug: string } & Outputs["retention"]["get"]) {
  return (
    <EditDialog
      title="Keep bodies for"
      trigger={<Button size="sm">Change period</Button>}

      success="Retention saved"
      saved={{ days }}
      read={(form) => ({ days: form.number("days") ?? null })}
      save={(_, whole) => client.retention.set({ slug, ...whole })}
    >
      {(opened) => (
        <>
          <TextField
            name="days"
            type="number"
            label="Days"
            min={minimumDays}
            defaultValue={opened.days ?? ""}
            hint={`At least ${minimumDays}, for as long as the provider retries. Leave it empty to keep them forever.`}
          />
          <p className="text-muted">
            Older bodies are removed at once and cannot be brought back. One that is unfinished, or has an open
            exception, stays until that is settled.
          </p>
        </>
      )}
    </EditDialog>
  );
}
