"use client";

import { KeyRound, Pause, Pencil, Play, Trash2 } from "lucide-react";
import { useRouter } from "next/navigation";
import { useState } from "react";
import { client } from "@/components/api/client";
import { useAction } from "@/components/api/use-action";
import { EarlierOverlap } from "@/components/lookups/earlier-overlap";
import { Button } from "@/components/ui/button";
import { EditDialog } from "@/components/ui/form/edit-form";
import { SelectField } from "@/components/ui/form/fields";
import { FormDialog } from "@/components/ui/form/form-dialog";
import { Menu } from "@/components/ui/menu";
import { EndpointFields } from "./endpoint-fields";
import { editableFields, readEndpointFields, toInput } from "./endpoint-values";
import { formatCapped } from "./health";
import { SigningSecret } from "./signing-secret";
import type { Endpoint } from "./types";

const OVERLAPS = [
  { value: "24", label: "24 hours" },
  { value: "168", label: "7 days" },
  { value: "1", label: "1 hour" },
  { value: "0", label: "No time: it has leaked" },
];

export function EndpointActions({ endpoint }: { endpoint: Endpoint }) {
  const { id, paused, health } = endpoint;
  const router = useRouter();
  const [open, setOpen] = useState<"rotate" | "remove">();
  const dialog = (name: typeof open) => ({ open: open === name, onOpenChange: () => setOpen(undefined) });
  const toggle = useAction(() => client.endpoints.update({ id, paused: !paused }), {
    success: (now) => (now.paused ? "Paused. Its messages wait." : "Resumed"),
  });
  const rotate = { label: "Rotate the secret", icon: KeyRound, onSelect: () => setOpen("rotate") };
  const unsent = health.queued + health.retrying + health.undelivered;
  return (
    <>
      <Button icon={paused ? Play : Pause} pending={toggle.isPending} onClick={() => toggle.mutate()}>
        {paused ? "Resume" : "Pause"}
      </Button>
      <EditDialog
        title="Edit the endpoint"
        description="Messages that are already waiting go to the new URL. Sources and types apply to new ones."
        placement="wide"
        trigger={<Button icon={Pencil}>Edit</Button>}

        saved={endpoint}
        fieldsOf={editableFields}
        read={readEndpointFields}
        save={(changes) => client.endpoints.update({ id, ...toInput(changes) })}
      >
        {(opened) => <EndpointFields endpoint={opened} />}
      </EditDialog>
      <Menu
        items={[
          ...(endpoint.format === "quittance" ? [rotate] : []),
          { label: "Remove", icon: Trash2, danger: true, onSelect: () => setOpen("remove") },
        ]}
      />
      <FormDialog
        {...dialog("rotate")}
        title="Rotate the secret"
        description="While the two overlap, each message is signed with both."
        submitLabel="Rotate"
        onSubmit={(form) => client.endpoints.rotateSecret({ id, overlapHours: Number(form.text("overlapHours")) })}
        result={({ secret }) => <SigningSecret secret={secret} />}
      >
        <EarlierOverlap until={endpoint.previousSecretUntil} />
        <SelectField name="overlapHours" label="Keep the old secret for" options={OVERLAPS} />
      </FormDialog>
      <FormDialog
        {...dialog("remove")}
        title={`Remove ${endpoint.name}?`}
        submitLabel="Remove"
        danger
        success="Removed"
        onSubmit={() => client.endpoints.remove({ id })}
        onSuccess={() => router.push("/endpoints")}
      >
        <p>
          It is sent nothing more, and this cannot be undone. To stop for a while, pause it instead.
          {unsent > 0 && (
            <strong className="font-medium"> Messages that will never be delivered: {formatCapped(unsent)}.</strong>
          )}
        </p>
      </FormDialog>
    </>
  );
}
