"use client";

import { AlarmClock, AlarmClockOff, Check, UserRound } from "lucide-react";
import { useState } from "react";
import { client, type Inputs } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { useAction } from "@/components/api/use-action";
import { EvidenceFields, readEvidence, requireEvidence } from "@/components/evidence/evidence";
import { UserPicker } from "@/components/lookups/user-picker";
import { Button } from "@/components/ui/button";
import { SelectField, TextArea } from "@/components/ui/form/fields";
import { FormDialog } from "@/components/ui/form/form-dialog";
import { plural } from "@/components/ui/format";
import { HOUR_MS, later } from "@/lib/kernel/durations";
import { isFinanceToClose, type ExceptionKind } from "@/lib/registers/exceptions/kinds";

/** What an action applies to. */
interface Target {
  selection: Omit<Inputs["exceptionGroups"]["assign"], "ownerId" | "reason">;
  count: number;
  /** At risk, where it is one exception. */
  amount?: string;
}

interface TriageProps {
  target: Target;
  onDone?: () => void;
}

/** Holds the target still while its dialog is open, so that what is raised meanwhile is not acted on unseen. */
function useHeldTarget(latest: Target) {
  const [target, hold] = useState(latest);
  const onOpenChange = (open: boolean) => open && hold(latest);
  return {
    selection: target.selection,
    amount: target.amount,
    subject: target.count === 1 ? "the exception" : plural(target.count, "exception"),
    onOpenChange,
  };
}

/** Repeats a bulk change until nothing is left, since one call changes only part of a large group. */
async function changeAll(call: () => Promise<{ changed: number; more: boolean }>): Promise<number> {
  const { changed, more } = await call();
  return more ? changed + (await changeAll(call)) : changed;
}

const told = (what: string) => (count: number) => `${plural(count, "exception")} ${what}`;

function AssignDialog({ target, onDone }: TriageProps) {
  const { selection, subject, onOpenChange } = useHeldTarget(target);
  return (
    <FormDialog
      title={`Assign ${subject}`}
      trigger={
        <Button icon={UserRound} shortcut="a">
          Assign
        </Button>
      }
      submitLabel="Assign"
      success={told("assigned")}
      onSuccess={onDone}
      onOpenChange={onOpenChange}
      onSubmit={(form) =>
        changeAll(() =>
          client.exceptionGroups.assign({
            ...selection,
            ownerId: form.text("ownerId"),
            reason: form.optional("reason"),
          }),
        )
      }
    >
      <UserPicker label="New owner" />
      <TextArea name="reason" label="Note" hint="Optional." rows={2} />
    </FormDialog>
  );
}

const SNOOZES = [
  { value: "1", label: "An hour" },
  { value: "4", label: "Four hours" },
  { value: "24", label: "A day" },
  { value: "72", label: "Three days" },
  { value: "168", label: "A week" },
];

function SnoozeDialog({ target, onDone }: TriageProps) {
  const { selection, subject, onOpenChange } = useHeldTarget(target);
  return (
    <FormDialog
      title={`Snooze ${subject}`}
      description="The due time stays, and what is overdue still shows as overdue."
      trigger={
        <Button icon={AlarmClock} shortcut="h">
          Snooze
        </Button>
      }
      submitLabel="Snooze"
      success={told("snoozed")}
      onSuccess={onDone}
      onOpenChange={onOpenChange}
      onSubmit={(form) => {
        const until = later(new Date(), Number(form.text("hours")) * HOUR_MS);
        return changeAll(() => client.exceptionGroups.snooze({ ...selection, until, reason: form.optional("reason") }));
      }}
    >
      <SelectField name="hours" label="For" options={SNOOZES} defaultValue="24" />
      <TextArea name="reason" label="Waiting for" hint="Optional." rows={2} />
    </FormDialog>
  );
}

function WakeButton({ target, onDone }: TriageProps) {
  const wake = useAction(() => changeAll(() => client.exceptionGroups.snooze({ ...target.selection, until: null })), {
    success: told("no longer snoozed"),
    onSuccess: onDone,
  });
  return (
    <Button icon={AlarmClockOff} shortcut="h" pending={wake.isPending} onClick={() => wake.mutate()}>
      End the snooze
    </Button>
  );
}

const RESOLUTIONS = [
  { value: "dismissed", label: "Dismissed: it is not a real problem" },
  { value: "resolved", label: "Resolved: it was fixed elsewhere" },
  { value: "accepted", label: "Accepted: it is real, and stays as it is" },
] as const;

function CloseDialog({ target, onDone }: TriageProps) {
  const { selection, amount, subject, onOpenChange } = useHeldTarget(target);
  return (
    <FormDialog
      title={`Close ${subject}`}
      description="No money moves, and nothing more is booked."
      trigger={
        <Button icon={Check} shortcut="c">
          Close
        </Button>
      }
      submitLabel={`Close ${subject}`}
      success={told("closed")}
      onSuccess={onDone}
      onOpenChange={onOpenChange}
      onSubmit={async (form) => {
        requireEvidence(form);
        const resolution = form.choice(
          "resolution",
          RESOLUTIONS.map(({ value }) => value),
        );
        const closure = { resolution, amount, reason: form.text("reason"), ...(await readEvidence(form)) };
        return changeAll(() => client.exceptionGroups.close({ ...selection, ...closure }));
      }}
    >
      <SelectField name="resolution" label="Resolution" options={RESOLUTIONS} />
      <TextArea name="reason" label="Reason" hint="Kept in the audit log with your name." rows={2} required />
      <EvidenceFields />
    </FormDialog>
  );
}

export function TriageActions({
  snoozed,
  kinds,
  ...props
}: TriageProps & { snoozed: boolean; kinds: ExceptionKind[] }) {
  const { can } = useMe();
  return (
    <>
      <AssignDialog {...props} />
      {snoozed ? <WakeButton {...props} /> : <SnoozeDialog {...props} />}
      {(can("finance") || !kinds.some(isFinanceToClose)) && <CloseDialog {...props} />}
    </>
  );
}
