"use client";

import { useQuery } from "@tanstack/react-query";
import { api, client, type Outputs } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { Button } from "@/components/ui/button";
import { TextField } from "@/components/ui/form/fields";
import { FormDialog } from "@/components/ui/form/form-dialog";
import { plural } from "@/components/ui/format";
import { Section } from "@/components/ui/page";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { EraseDialog, RecentErasures } from "./erasures";

export function SourceRetention({ slug }: { slug: string }) {
  const isAdmin = useMe().can("admin");
  const policy = useQuery(api.retention.get.queryOptions({ input: { slug } }));
  return (
    <Section
      title="Retention"
      actions={
        isAdmin && (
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
              ? "Raw bodies and headers are kept for good."
              : `Raw bodies and headers expire after ${plural(days, "day")}. Identities, amounts and the ledger stay.`}
          </p>
        )}
      </QueryBoundary>
      {isAdmin && <RecentErasures />}
    </Section>
  );
}

function PeriodDialog({ slug, days, minimumDays }: { slug: string } & Outputs["retention"]["get"]) {
  return (
    <FormDialog
      title="Keep bodies for"
      trigger={<Button size="sm">Change period</Button>}
      submitLabel="Save"
      success="Retention saved"
      onSubmit={(form) => client.retention.set({ slug, days: form.number("days") ?? null })}
    >
      <TextField
        name="days"
        type="number"
        label="Days"
        min={minimumDays}
        defaultValue={days ?? ""}
        hint={`At least ${minimumDays}, for as long as the provider retries. Leave it empty to keep them for good.`}
      />
      <p className="text-muted">
        Older bodies are removed at once and cannot be brought back. One that is unfinished, or has an open exception,
        stays until that is settled.
      </p>
    </FormDialog>
  );
}
