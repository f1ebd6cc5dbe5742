"use client";

import { useQuery } from "@tanstack/react-query";
import { Check, Import } from "lucide-react";
import type { ReactElement, ReactNode } from "react";
import { client } from "@/components/api/client";
import { ProposedEffect } from "@/components/approvals/proposed-effect";
import { Withdraws } from "@/components/approvals/withdraws";
import { EvidenceFields, readEvidence, requireEvidence } from "@/components/evidence/evidence";
import { Banner } from "@/components/ui/banner";
import { Button } from "@/components/ui/button";
import { ActionDialog } from "@/components/ui/form/form-dialog";
import type { FormValues } from "@/components/ui/form/values";
import { formatAmount, plural } from "@/components/ui/format";
import { QueryBoundary } from "@/components/ui/query-boundary";
import type { ProposalOutcome } from "@/lib/registers/proposals/propose";
import type { GapSelection } from "./types";

interface DialogProps {
  selection: GapSelection;
  onDone?: () => void;
}

/** One gap goes by its own operation, whose proposal then leads to its exception. */
function apply(selection: GapSelection, grounds: { reason: string; preview?: boolean; digest?: string }) {
  const [id, another] = selection.ids ?? [];
  return id && !another ? client.gaps.apply({ id, ...grounds }) : client.gaps.applyMany({ ...selection, ...grounds });
}

/** Read when the dialog opens and after a refusal. Its digest goes with the form, so that only what it shows is done. */
function Preview<Shown extends Pick<ProposalOutcome, "digest" | "withdraws">>({
  name,
  read,
  children,
}: {
  name: unknown[];
  read: () => Promise<Shown>;
  children: (shown: Shown) => ReactNode;
}) {
  const query = useQuery({
    queryKey: name,
    queryFn: read,
    gcTime: 0,
    refetchOnWindowFocus: false,
    refetchOnReconnect: false,
  });
  return (
    <QueryBoundary query={query}>
      {(shown) => (
        <>
          {children(shown)}
          <Withdraws proposals={shown.withdraws} />
          <input type="hidden" name="digest" value={shown.digest} />
        </>
      )}
    </QueryBoundary>
  );
}

function digestSeen(form: FormValues): string {
  const digest = form.optional("digest");
  if (!digest) throw new Error("Nothing was done, since the preview has not loaded. Read it first.");
  return digest;
}

function ApplyPreview({ selection }: { selection: GapSelection }) {
  return (
    <Preview name={["apply preview", selection]} read={() => apply(selection, { reason: "preview", preview: true })}>
      {({ count, unconfirmed, effect, needsApproval }) => (
        <>
          <p>
            {plural(count, "official record")} will go through the inbox, so a late notification books nothing twice.
            Your app is told as usual.
          </p>
          {(unconfirmed === 0 || effect.length > 0) && <ProposedEffect effect={effect} />}
          {unconfirmed > 0 && (
            <Banner tone="warning" title={`${plural(unconfirmed, "payment")} must still be confirmed at the provider`}>
              Quittance will now accept that money there, unless the source leaves this to your shop, and books it once
              it is confirmed.
            </Banner>
          )}
          {needsApproval && (
            <Banner>
              A file is a person&apos;s word: nothing moves until a second person with the finance role approves.
            </Banner>
          )}
        </>
      )}
    </Preview>
  );
}

function AcceptPreview({ selection }: { selection: GapSelection }) {
  const read = () => client.gaps.accept({ ...selection, reason: "preview", preview: true });
  return (
    <Preview name={["accept preview", selection]} read={read}>
      {({ count, atRisk }) => (
        <p>
          {plural(count, "open gap")}
          {count > 0 &&
            `, with ${atRisk.map(({ amount, currency }) => formatAmount(amount, currency)).join(" and ")} at risk`}
          .
        </p>
      )}
    </Preview>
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
      onSubmit={async (form) => apply(selection, { reason: form.text("reason"), digest: digestSeen(form) })}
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
      preview={<AcceptPreview selection={selection} />}
      onSubmit={async (form) => {
        requireEvidence(form);
        return client.gaps.accept({
          ...selection,
          reason: form.text("reason"),
          digest: digestSeen(form),
          ...(await readEvidence(form)),
        });
      }}
      success={({ count }) => `Accepted ${plural(count, "gap")}`}
      onSuccess={onDone}
    >
      <EvidenceFields />
    </ActionDialog>
  );
}
