"use client";

import { useQuery } from "@tanstack/react-query";
import { Check, Import } from "lucide-react";
import type { ReactElement } from "react";
import { client } from "@/components/api/client";
import { EvidenceFields, readEvidence, requireEvidence } from "@/components/evidence/evidence";
import { Banner } from "@/components/ui/banner";
import { Button } from "@/components/ui/button";
import { ActionDialog } from "@/components/ui/form/form-dialog";
import { plural } from "@/components/ui/format";
import { LedgerEffect } from "@/components/ui/ledger-effect";
import { QueryBoundary } from "@/components/ui/query-boundary";
import type { GapSelection } from "./types";

interface DialogProps {
  selection: GapSelection;
  onDone?: () => void;
}

/** One gap goes by its own operation, which also notes a proposal in its exception's history. */
function apply(selection: GapSelection, grounds: { reason: string; preview?: boolean }) {
  const [id, another] = selection.ids ?? [];
  return id && !another ? client.gaps.apply({ id, ...grounds }) : client.gaps.applyMany({ ...selection, ...grounds });
}

function ApplyPreview({ selection }: { selection: GapSelection }) {
  const query = useQuery({
    queryKey: ["apply preview", selection],
    queryFn: () => apply(selection, { reason: "preview", preview: true }),
    staleTime: "static",
    gcTime: 0,
  });
  return (
    <QueryBoundary query={query}>
      {({ count, effect, needsApproval }) => (
        <>
          <p>
            {plural(count, "official record")} will go through the inbox, so a late notification books nothing twice.
            Your app is told as usual.
          </p>
          <LedgerEffect transfers={effect.map((line) => ({ ...line, effectiveAt: null }))} />
          {needsApproval && (
            <Banner>
              A file is a person&apos;s word: nothing moves until a second person with the finance role approves.
            </Banner>
          )}
        </>
      )}
    </QueryBoundary>
  );
}

export function ApplyDialog({
  selection,
  onDone,
  title = "Apply the official record",
  trigger,
}: DialogProps & { title?: string; trigger?: ReactElement }) {
  return (
    <ActionDialog
      title={title}
      trigger={
        trigger ?? (
          <Button variant="primary" icon={Import} shortcut="a">
            Apply
          </Button>
        )
      }
      submitLabel="Apply"
      preview={<ApplyPreview selection={selection} />}
      onSubmit={(form) => apply(selection, { reason: form.text("reason") })}
      success={({ status, count }) =>
        status === "pending" ? "Sent for approval" : `Applied ${plural(count, "record")}`
      }
      onSuccess={onDone}
    />
  );
}

export function AcceptDialog({ selection, onDone }: DialogProps) {
  return (
    <ActionDialog
      title="Accept the difference"
      description="Nothing is booked. The gap closes, and opens again only if the difference changes."
      trigger={
        <Button icon={Check} shortcut="c">
          Accept
        </Button>
      }
      submitLabel="Accept"
      onSubmit={async (form) => {
        requireEvidence(form);
        return client.gaps.accept({ ...selection, reason: form.text("reason"), ...(await readEvidence(form)) });
      }}
      success={({ count }) => `Accepted ${plural(count, "gap")}`}
      onSuccess={onDone}
    >
      <EvidenceFields />
    </ActionDialog>
  );
}
