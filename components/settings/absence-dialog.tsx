"use client";

import { client } from "@/components/api/client";
import { useCompanyCalendar } from "@/components/lookups/company-calendar";
import { FieldRow, SelectField, TextField } from "@/components/ui/form/fields";
import { FormDialog } from "@/components/ui/form/form-dialog";
import { formatDay } from "@/components/ui/format";
import { may } from "@/lib/kernel/access";
import type { Person, PersonDialogProps } from "./person-dialogs";

const short = (day: string) => formatDay(day, { day: "numeric", month: "short" });

export function describeAbsence({ absence }: Person, people: Person[]): string | undefined {
  if (!absence) return undefined;
  const standIn = people.find(({ id }) => id === absence.standInId)?.name;
  const since = absence.isNow ? "" : ` from ${short(absence.firstDay)}`;
  return `Away${since} until ${short(absence.lastDay)}. ${standIn} stands in.`;
}

export function AbsenceDialog({ person, people, onClose }: PersonDialogProps) {
  const today = useCompanyCalendar()?.today;
  const { absence } = person;
  const needed = may(person.role, "finance") ? "finance" : "triage";
  const able = people.filter(({ id, role }) => id !== person.id && may(role, needed));
  if (!today) return null;
  return (
    <FormDialog
      title={`Time away for ${person.name}`}
      description="The stand-in gets their new work and their alerts. What they own already stays theirs."
      open
      onOpenChange={onClose}
      submitLabel="Save"
      success="Time away saved"
      onSubmit={(form) =>
        client.absences.set({
          id: person.id,
          firstDay: form.text("firstDay"),
          lastDay: form.text("lastDay"),
          standInId: form.text("standInId"),
          was: { firstDay: null, lastDay: null, standInId: null, ...absence, isNow: undefined },
        })
      }
    >
      <FieldRow>
        <TextField type="date" name="firstDay" label="First day" defaultValue={absence?.firstDay ?? today} required />
        <TextField type="date" name="lastDay" label="Last day" defaultValue={absence?.lastDay} min={today} required />
      </FieldRow>
      <SelectField
        name="standInId"
        label="Stand-in"
        hint={needed === "finance" ? "Somebody with finance rights." : undefined}
        placeholder={able.length > 0 ? "Choose a person" : "Invite a colleague first"}
        defaultValue={absence?.standInId}
        options={able.map(({ id, name }) => ({ value: id, label: name }))}
        required
      />
    </FormDialog>
  );
}
