"use client";

import { KeyRound } from "lucide-react";
import { client, type Outputs } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { Button } from "@/components/ui/button";
import { CopyBlock, ShownOnce } from "@/components/ui/copy";
import { SelectField, TextField } from "@/components/ui/form/fields";
import { FormDialog } from "@/components/ui/form/form-dialog";
import { plural } from "@/components/ui/format";
import type { Role } from "@/db/schema/people";
import { covers } from "@/lib/kernel/access";
import { DAY_MS, later } from "@/lib/kernel/durations";
import { PERSON_ROLES, RoleField } from "./roles";

const lifetimes = () =>
  [1, 7, 30, 90, 365].map((days) => ({ value: String(days), label: `After ${plural(days, "day")}` }));

export function NewKeyDialog() {
  const me = useMe();
  const roles: Role[] = me.can("admin")
    ? ["app", ...PERSON_ROLES]
    : PERSON_ROLES.filter((role) => covers(me.role, role));
  return (
    <FormDialog
      title="Make an API key"
      description="It acts in your name, and never has more rights than you have."
      trigger={
        <Button variant="primary" icon={KeyRound}>
          New key
        </Button>
      }
      submitLabel="Make the key"
      onSubmit={(form) => {
        const days = form.number("days");
        // To the hour, so that a second try after a lost answer is the same request.
        const expiresAt = days ? later(new Date(new Date().setMinutes(0, 0, 0)), days * DAY_MS) : undefined;
        return client.keys.create({ name: form.text("name"), role: form.choice("role", roles), expiresAt });
      }}
      result={({ key }) => (
        <>
          <p>Copy the key now. Only its hash is stored, so it cannot be shown again.</p>
          <ShownOnce value={key} label="the key" />
          <p className="text-muted">Try it:</p>
          <CopyBlock
            value={`curl -H "Authorization: Bearer ${key}" ${window.location.origin}/api/v1/me`}
            label="the command"
          />
        </>
      )}
    >
      <TextField name="name" label="Name" hint="The program that will use it." required />
      <RoleField roles={roles} defaultValue={me.can("admin") ? "app" : "viewer"} />
      <SelectField name="days" label="Expires" placeholder="Never" options={lifetimes()} />
    </FormDialog>
  );
}

type Key = Outputs["keys"]["list"]["data"][number];

export function RevokeKeyDialog({ apiKey }: { apiKey: Key }) {
  return (
    <FormDialog
      title={`Revoke ${apiKey.name}`}
      description="Whatever uses it is refused from now on. This cannot be undone."
      trigger={
        <Button size="sm" aria-label={`Revoke ${apiKey.name}`}>
          Revoke
        </Button>
      }
      danger
      submitLabel="Revoke"
      success="Revoked"
      onSubmit={() => client.keys.revoke({ id: apiKey.id })}
    />
  );
}
