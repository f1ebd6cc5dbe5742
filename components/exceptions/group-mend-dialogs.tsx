"use client";

import { PencilLine } from "lucide-react";
import { useRef, useState } from "react";
import { client, type Inputs, type Outputs } from "@/components/api/client";
import { ProposalDialog } from "@/components/approvals/proposal-dialog";
import { AdjustDialog, adjustmentsFor } from "@/components/decisions/adjust-dialog";
import { Button } from "@/components/ui/button";
import { FieldRow, SelectField, TextField } from "@/components/ui/form/fields";
import type { FormValues } from "@/components/ui/form/values";
import type { BodyEdit } from "@/lib/finance/mending/body-edit";

type Selection = Pick<Inputs["exceptionGroups"]["correct"], "ids" | "groups" | "view" | "owner" | "asOf">;

const EDITS = [
  { value: "replace", label: "Replace text in it" },
  { value: "set", label: "Give it one value" },
  { value: "copy", label: "Copy another field into it" },
];

function EditFields() {
  const [how, setHow] = useState("replace");
  return (
    <>
      <FieldRow>
        <TextField name="field" label="Field" hint="Keys joined by dots: data.amount" required />
        <SelectField
          name="how"
          label="Change"
          options={EDITS}
          value={how}
          onChange={({ target }) => setHow(target.value)}
        />
      </FieldRow>
      <FieldRow>
        {how === "replace" && <TextField name="find" label="Find" required />}
        {how === "copy" ? (
          <TextField key="from" name="from" label="The other field" required />
        ) : (
          <TextField key="value" name="value" label={how === "set" ? "Value" : "Replace with"} />
        )}
      </FieldRow>
    </>
  );
}

function readEdit(form: FormValues): BodyEdit {
  const how = form.text("how");
  const field = form.text("field");
  if (how === "copy") return { how, field, from: form.text("from") };
  const value = form.raw("value");
  return how === "set" ? { how, field, value } : { how: "replace", field, find: form.raw("find"), value };
}

/** The closures that move money, for a whole group or a selection from it. */
export function GroupMendDialogs({
  group,
  selection,
  onDone,
}: {
  group: Outputs["exceptionGroups"]["get"];
  selection: Selection;
  onDone?: () => void;
}) {
  // What is sent is what was previewed, whatever has been raised since.
  const previewed = useRef(selection);
  function chosen({ preview }: { preview?: boolean }) {
    if (preview) previewed.current = selection;
    return previewed.current;
  }
  const adjustments = group.open?.amounts.length ? adjustmentsFor(group.kind) : [];
  return (
    <>
      {group.kind === "invalid_data" && (
        <ProposalDialog
          title="Correct the data"
          description="Makes one change to each body, as a record of its own. The stored bytes never change, and what stays invalid stays open."
          trigger={
            <Button icon={PencilLine} shortcut="e">
              Correct the data
            </Button>
          }
          submitLabel="Correct and replay"
          needsEvidence
          onSuccess={onDone}
          propose={(form, grounds) =>
            client.exceptionGroups.correct({ ...chosen(grounds), edits: [readEdit(form)], ...grounds })
          }
        >
          <EditFields />
        </ProposalDialog>
      )}
      {adjustments.map((kind) => (
        <AdjustDialog
          key={kind}
          kind={kind}
          onSuccess={onDone}
          propose={(_, grounds) => client.exceptionGroups.adjust({ ...chosen(grounds), kind, ...grounds })}
        >
          <p>
            Each exception&apos;s whole difference gets a ledger entry of its own. One that has no difference stays
            open.
          </p>
        </AdjustDialog>
      ))}
    </>
  );
}
