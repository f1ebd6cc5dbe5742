"use client";

import { useQuery } from "@tanstack/react-query";
import { UserPlus } from "lucide-react";
import { api, client, type Outputs } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { Banner } from "@/components/ui/banner";
import { Button } from "@/components/ui/button";
import { ShownOnce } from "@/components/ui/copy";
import { EditDialog } from "@/components/ui/form/edit-form";
import { SelectField, TextField } from "@/components/ui/form/fields";
import { ActionDialog, FormDialog } from "@/components/ui/form/form-dialog";
import { plural } from "@/components/ui/format";
import { Time } from "@/components/ui/time";
import type { Role } from "@/db/schema/people";
import { may } from "@/lib/kernel/access";
import { PERSON_ROLES, RoleField } from "./roles";

export type Person = Outputs["people"]["list"]["data"][number];

export interface PersonDialogProps {
  person: Person;
  people: Person[];
  onClose: () => void;
}

function showLink({ email, link, linkExpiresAt, emailed, emailFailure }: Outputs["people"]["invite"]) {
  return (
    <>
      {emailFailure && (
        <Banner tone="warning" title="It could not be emailed">
          {emailFailure}
        </Banner>
      )}
      <p>
        {emailed ? "This link was emailed to" : "Give this link to"} {email}. It works once, until{" "}
        <Time value={linkExpiresAt} format="minute" />, and is not shown again.
      </p>
      <ShownOnce value={link} label="the link" />
    </>
  );
}

function LastDayField({ role, lastDay }: { role: Role; lastDay?: string | null }) {
  if (may(role, "triage")) return null;
  return (
    <TextField
      name="lastDay"
      type="date"
      label="Last day"
      hint="Optional. After it their access ends, with their sessions and keys."
      defaultValue={lastDay ?? ""}
    />
  );
}

export function InviteDialog() {
  return (
    <FormDialog
      title="Invite a person"
      trigger={
        <Button variant="primary" icon={UserPlus}>
          Invite
        </Button>
      }
      submitLabel="Make their link"
      onSubmit={(form) =>
        client.people.invite({
          email: form.text("email"),
          name: form.optional("name"),
          role: form.choice("role", PERSON_ROLES),
          lastDay: form.optional("lastDay"),
        })
      }
      result={showLink}
    >
      <TextField name="email" type="email" label="Email" required />
      <TextField name="name" label="Name" hint="Optional. They can change it when they join." />
      <RoleField roles={PERSON_ROLES} defaultValue="support">
        {(role) => <LastDayField role={role} />}
      </RoleField>
    </FormDialog>
  );
}

export function EditPersonDialog({ person, onClose }: PersonDialogProps) {
  return (
    <EditDialog
      title={`Edit ${person.name}`}
      description="A new role counts at once, for their API keys too. Work that it cannot own passes to you, and if they leave finance their waiting proposals are withdrawn."
      open
      onOpenChange={onClose}

      saved={person}
      read={(form) => ({
        name: form.text("name"),
        role: form.choice("role", PERSON_ROLES),
        lastDay: form.optional("lastDay") ?? null,
      })}
      save={(changes) => client.people.update({ id: person.id, ...changes })}
    >
      {({ name, role, lastDay, roleFromGroups }) => (
        <>
          <TextField name="name" label="Name" defaultValue={name} required />
          <RoleField roles={roleFromGroups ? [role] : PERSON_ROLES} defaultValue={role}>
            {(chosen) => <LastDayField role={chosen} lastDay={lastDay} />}
          </RoleField>
          {roleFromGroups && <Banner>Their role comes from their groups, so change it at the issuer.</Banner>}
        </>
      )}
    </EditDialog>
  );
}

export function ResetDialog({ person, onClose }: PersonDialogProps) {
  return (
    <FormDialog
      title={`A new link for ${person.name}`}
      description="Their password, second factors, single sign-on, sessions and earlier links end now. Their API keys go on working."
      open
      onOpenChange={onClose}
      submitLabel="Make their link"
      onSubmit={() => client.people.reset({ id: person.id })}
      result={showLink}
    />
  );
}

export function RemoveDialog({ person, people, onClose }: PersonDialogProps) {
  const me = useMe();
  const keys = useQuery(api.keys.list.queryOptions({ input: {} })).data?.data ?? [];
  const theirs = keys.filter(({ owner }) => owner.id === person.id);
  const theirKeys = theirs.filter(({ role }) => role !== "app");
  const appKeys = theirs.filter(({ role }) => role === "app");
  const needed = may(person.role, "finance") ? "finance" : "triage";
  const heirs = people.filter(({ id, role }) => id !== person.id && may(role, needed));
  return (
    <ActionDialog
      title={`Remove ${person.name}`}
      description="They are signed out at once. Their name stays in the history."
      open
      onOpenChange={onClose}
      danger
      submitLabel="Remove"
      success={`${person.name} was removed`}
      preview={
        <>
          {theirKeys.length > 0 && (
            <Banner tone="warning" title={`${plural(theirKeys.length, "API key")} will stop working`}>
              {theirKeys.map(({ name }) => name).join(", ")}. If a program needs one, give it a new key first.
            </Banner>
          )}
          {appKeys.length > 0 && (
            <Banner title={`${plural(appKeys.length, "key of an app goes", "keys of apps go")} on working`}>
              {appKeys.map(({ name }) => name).join(", ")}. Replace any that {person.name} may have kept a copy of.
            </Banner>
          )}
        </>
      }
      onSubmit={(form) =>
        client.people.remove({ id: person.id, successorId: form.text("successorId"), reason: form.text("reason") })
      }
    >
      <SelectField
        name="successorId"
        label="Hand their work to"
        hint="Their open exceptions, the sources and endpoints that they own, and their apps' keys."
        defaultValue={me.id}
        options={heirs.map(({ id, name }) => ({ value: id, label: name }))}
      />
    </ActionDialog>
  );
}
