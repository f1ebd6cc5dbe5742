"use client";

import { useQuery } from "@tanstack/react-query";
import { Ellipsis } from "lucide-react";
import { useState, type ComponentType } from "react";
import { api } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { ExportLink } from "@/components/exports/export-link";
import { Badge, StatusBadge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Facts } from "@/components/ui/facts";
import { humanize } from "@/components/ui/format";
import { Menu } from "@/components/ui/menu";
import { Section } from "@/components/ui/page";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { Table, type Column } from "@/components/ui/table";
import {
  EditPersonDialog,
  InviteDialog,
  RemoveDialog,
  ResetDialog,
  type Person,
  type PersonDialogProps,
} from "./person-dialogs";
import { PERSON_ROLES, ROLE_RIGHTS } from "./roles";

export function PeoplePage() {
  const me = useMe();
  const people = useQuery(api.people.list.queryOptions({ input: {} }));
  const [opened, setOpened] = useState<{ Dialog: ComponentType<PersonDialogProps>; person: Person }>();

  const columns: Column<Person>[] = [
    {
      header: "Person",
      cell: ({ id, name, email }) => (
        <div className="wrap-anywhere">
          <span className="font-medium">{name}</span> {id === me.id && <Badge>You</Badge>}
          {name !== email && <div className="text-xs text-muted">{email}</div>}
        </div>
      ),
    },
    { header: "Role", cell: ({ role }) => humanize(role) },
    {
      header: "Status",
      hideBelow: "sm",
      cell: ({ status }) =>
        status === "invited" ? (
          <StatusBadge status={status} tone="info" label="No password yet" />
        ) : (
          <StatusBadge status={status} />
        ),
    },
  ];
  const actions: Column<Person> = {
    header: "",
    width: 56,
    align: "right",
    cell: (person) => (
      <Menu
        trigger={<Button size="sm" variant="ghost" icon={Ellipsis} aria-label={`Actions for ${person.name}`} />}
        items={[
          { label: "Edit name or role", onSelect: () => setOpened({ Dialog: EditPersonDialog, person }) },
          person.id !== me.id && {
            label: person.status === "invited" ? "Make a new link" : "Reset password",
            onSelect: () => setOpened({ Dialog: ResetDialog, person }),
          },
          person.id !== me.id && {
            label: "Remove",
            danger: true,
            onSelect: () => setOpened({ Dialog: RemoveDialog, person }),
          },
        ]}
      />
    ),
  };

  return (
    <div className="flex max-w-4xl flex-col gap-7">
      <Section
        title="People"
        description="Nobody can sign up. An admin invites each person with a link."
        actions={
          <>
            <ExportLink of={api.people.list} />
            {me.can("admin") && <InviteDialog />}
          </>
        }
      >
        <QueryBoundary query={people}>
          {({ data }) => (
            <>
              <Table label="People" rows={data} columns={me.can("admin") ? [...columns, actions] : columns} />
              {opened && <opened.Dialog person={opened.person} people={data} onClose={() => setOpened(undefined)} />}
            </>
          )}
        </QueryBoundary>
      </Section>
      <Section title="Roles" card>
        <Facts facts={Object.fromEntries(PERSON_ROLES.map((role) => [humanize(role), ROLE_RIGHTS[role]]))} />
      </Section>
    </div>
  );
}
