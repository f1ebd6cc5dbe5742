"use client";

import { client } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { Button } from "@/components/ui/button";
import { TextField } from "@/components/ui/form/fields";
import { FormDialog } from "@/components/ui/form/form-dialog";
import { humanize } from "@/components/ui/format";
import { Section } from "@/components/ui/page";
import { Table } from "@/components/ui/table";
import type { SignInSettings } from "./connection-dialog";
import { PERSON_ROLES, RoleField } from "./roles";

export function SignInGroups({ groups }: SignInSettings) {
  const isAdmin = useMe().can("admin");
  const add = (
    <FormDialog
      title="Give a group a role"
      description="Its members need no invitation. Anyone here who is in it, you included, takes this role at their next single sign-on, unless another of their groups gives more."
      trigger={<Button>Map a group</Button>}
      submitLabel="Save"
      success="Saved"
      onSubmit={(form) => client.signIn.mapGroup({ name: form.text("name"), role: form.choice("role", PERSON_ROLES) })}
    >
      <TextField
        name="name"
        label="Group"
        hint="Exactly as the issuer sends it. Entra sends a group's object ID."
        mono
        required
      />
      <RoleField roles={PERSON_ROLES} defaultValue="viewer" />
    </FormDialog>
  );
  const removal = (name: string) => (
    <FormDialog
      key={name}
      title={`Remove ${name}`}
      description={
        groups.length === 1
          ? "With no group left, everyone keeps the role that they have, and only invited people can join."
          : "Members who are in no other mapped group are removed at their next sign-in, and their work is handed over."
      }
      trigger={
        <Button size="sm" aria-label={`Remove ${name}`}>
          Remove
        </Button>
      }
      danger
      submitLabel="Remove"
      success="Removed"
      onSubmit={() => client.signIn.unmapGroup({ name })}
    />
  );
  return (
    <Section
      title="Groups"
      description="Checked at each sign-in. Whoever has their role from a group signs in only through the issuer."
      actions={isAdmin && add}
    >
      <Table
        label="Groups"
        rows={groups.map((group) => ({ id: group.name, ...group }))}
        empty="None, so only invited people get in."
        columns={[
          { header: "Group", cell: ({ name }) => <code className="text-xs wrap-anywhere">{name}</code> },
          { header: "Role", cell: ({ role }) => humanize(role) },
          { header: "", align: "right", cell: ({ name }) => isAdmin && removal(name) },
        ]}
      />
    </Section>
  );
}
