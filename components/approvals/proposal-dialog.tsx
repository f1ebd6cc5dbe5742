"use client";

import { useState, type ReactNode } from "react";
import { toast } from "sonner";
import { isRefusal } from "@/components/api/errors";
import { EvidenceFields, readEvidence, requireEvidence } from "@/components/evidence/evidence";
import { Banner } from "@/components/ui/banner";
import { Dialog, type DialogProps } from "@/components/ui/dialog";
import { TextArea } from "@/components/ui/form/fields";
import { Form } from "@/components/ui/form/form";
import type { FormValues } from "@/components/ui/form/values";
import type { ProposalOutcome } from "@/lib/registers/proposals/propose";
import { ProposedEffect } from "./proposed-effect";
import { useWaitingProposals } from "./waiting-proposals";
import { Withdraws } from "./withdraws";

interface Grounds {
  reason: string;
  evidence?: string;
  fileId?: string;
  preview?: boolean;
  digest?: string;
}

interface ProposalFormProps<Outcome> {
  /** The button's label when nobody else can approve, so that the proposal is carried out at once. */
  submitLabel: string;
  propose: (form: FormValues, grounds: Grounds) => Promise<Outcome>;
  /** More of the preview, under its summary. */
  showMore?: (outcome: Outcome) => ReactNode;
  needsEvidence?: boolean;
  onSuccess?: (outcome: Outcome) => void;
  children?: ReactNode;
}

interface ProposalDialogProps<Outcome>
  extends ProposalFormProps<Outcome>, Pick<DialogProps, "title" | "description" | "trigger" | "placement"> {
  /** It is not offered while a proposal waits on the page at `link`, or with `kinds` one of those kinds. */
  unlessWaiting?: { link: string; kinds?: string[] };
}

/** Moves money on a person's word: the first submit previews, the second sends what was previewed. */
export function ProposalDialog<Outcome extends ProposalOutcome>({
  title,
  description,
  trigger,
  placement,
  unlessWaiting,
  ...form
}: ProposalDialogProps<Outcome>) {
  const [open, setOpen] = useState(false);
  const waiting = useWaitingProposals(unlessWaiting?.link);
  if (!open && waiting.some(({ kind }) => unlessWaiting?.kinds?.includes(kind) ?? true)) return null;
  return (
    <Dialog
      title={title}
      description={description}
      trigger={trigger}
      placement={placement}
      open={open}
      onOpenChange={setOpen}
    >
      <ProposalForm {...form} onClose={() => setOpen(false)} />
    </Dialog>
  );
}

function ProposalForm<Outcome extends ProposalOutcome>({
  submitLabel,
  propose,
  showMore,
  needsEvidence,
  onSuccess,
  onClose,
  children,
}: ProposalFormProps<Outcome> & { onClose: () => void }) {
  // A preview counts only for the version of the form that it was made from.
  const [version, setVersion] = useState(0);
  const [previewed, setPreviewed] = useState<{ version: number; outcome: Outcome }>();
  const preview = previewed?.version === version ? previewed.outcome : undefined;

  async function submit(form: FormValues) {
    if (needsEvidence) requireEvidence(form);
    const reason = form.text("reason");
    if (!preview) return setPreviewed({ version, outcome: await propose(form, { reason, preview: true }) });
    const grounds = { reason, digest: preview.digest, ...(await readEvidence(form)) };
    const outcome = await propose(form, grounds).catch((error: unknown) => {
      // After a lost answer the same request must go again. A new preview would lead to a second proposal.
      if (isRefusal(error)) setPreviewed(undefined);
      throw error;
    });
    toast.success(outcome.status === "pending" ? "Sent for approval" : "Done, and marked as unreviewed");
    onClose();
    onSuccess?.(outcome);
  }

  return (
    <Form
      className="scroll-mb-5"
      onSubmit={submit}
      submitLabel={preview ? (preview.needsApproval ? "Send for approval" : submitLabel) : "Preview"}
      onChange={() => setVersion((count) => count + 1)}
      onCancel={onClose}
    >
      {children}
      <TextArea name="reason" label="Reason" hint="Kept in the audit log with your name." rows={2} required />
      <EvidenceFields />
      <div role="status" className="flex flex-col gap-3 empty:hidden">
        {preview && <Preview outcome={preview}>{showMore?.(preview)}</Preview>}
      </div>
    </Form>
  );
}

const reveal = (element: HTMLElement | null) => element?.closest("form")?.scrollIntoView({ block: "end" });

function Preview({ outcome, children }: { outcome: ProposalOutcome; children: ReactNode }) {
  return (
    <>
      <p ref={reveal} className="font-medium">
        {outcome.summary}
      </p>
      {children}
      <ProposedEffect effect={outcome.effect} />
      <Withdraws proposals={outcome.withdraws} />
      <Banner tone={outcome.needsApproval ? "info" : "warning"}>
        {outcome.needsApproval
          ? "Nothing moves until a second person with the finance role approves."
          : "Nobody else has the finance role, so this is done at once and is marked as unreviewed."}
      </Banner>
    </>
  );
}
