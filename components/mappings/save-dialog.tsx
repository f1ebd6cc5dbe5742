"use client";

import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { client } from "@/components/api/client";
import { ProposedEffect } from "@/components/approvals/proposed-effect";
import { Withdraws } from "@/components/approvals/withdraws";
import { Banner } from "@/components/ui/banner";
import { Button } from "@/components/ui/button";
import { ActionDialog } from "@/components/ui/form/form-dialog";
import { plural } from "@/components/ui/format";
import { QueryBoundary } from "@/components/ui/query-boundary";
import type { Mapping } from "@/db/formats/mapping/schema";
import { Impact } from "./impact";

interface Change {
  slug: string;
  mapping: Mapping;
  basedOn: number;
}

async function previewSave(change: Change) {
  const impact = await client.mappings.impact({ slug: change.slug, mapping: change.mapping });
  if (impact.refusal) return { impact };
  return { impact, outcome: await client.mappings.save({ ...change, reason: "Preview", preview: true }) };
}

function Preview({ impact, outcome }: Awaited<ReturnType<typeof previewSave>>) {
  if (!outcome) return <Banner tone="danger">{impact.refusal}</Banner>;
  return (
    <>
      <Impact impact={impact} />
      {impact.isProposal && <ProposedEffect effect={outcome.effect} />}
      <Withdraws proposals={outcome.withdraws} />
      {impact.isProposal && (
        <Banner tone={outcome.needsApproval ? "info" : "warning"}>
          {outcome.needsApproval
            ? "The present mapping stays in use, and nothing moves, until a second person with the finance role approves."
            : "Nobody else has the finance role, so this is done at once and is marked as unreviewed."}
        </Banner>
      )}
    </>
  );
}

export function SaveDialog({ onSaved, ...change }: Change & { onSaved: (version: number) => void }) {
  const [open, setOpen] = useState(false);
  // A preview holds the source's intake for a moment, and what is sent must be what was read, so it is made once.
  const query = useQuery({
    queryKey: ["mapping-save", change, open],
    queryFn: () => previewSave(change),
    enabled: open,
    gcTime: 0,
    staleTime: Infinity,
  });
  const { impact, outcome } = query.data ?? {};

  async function save(reason: string) {
    if (!impact) throw new Error("Wait for the preview, and read it first.");
    try {
      return await client.mappings.save({ ...change, reason, rebook: impact.isProposal, digest: outcome?.digest });
    } catch (error) {
      void query.refetch();
      throw error;
    }
  }

  return (
    <ActionDialog
      title={`Save as version ${change.basedOn + 1}`}
      trigger={<Button variant="primary">Save…</Button>}
      open={open}
      onOpenChange={setOpen}
      submitLabel={outcome?.needsApproval ? "Send for approval" : "Save"}
      preview={<QueryBoundary query={query}>{(previewed) => <Preview {...previewed} />}</QueryBoundary>}
      onSubmit={(form) => save(form.text("reason"))}
      success={({ status, version, rebooked }) =>
        status === "pending"
          ? "Sent for approval"
          : `Version ${version} is in use${rebooked > 0 ? `; ${plural(rebooked, "notification")} rebooked` : ""}`
      }
      onSuccess={({ version }) => onSaved(version)}
    />
  );
}
