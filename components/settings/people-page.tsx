"use client";

import { useQuery } from "@tanstack/react-query";
import { Ellipsis } from "lucide-react";
import { useState, type ComponentType } from "react";
import { api, client } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { useAction } from "@/components/api/use-action";
import { ExportLink } from "@/components/exports/export-link";
import { Badge, StatusBadge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Facts } from "@/components/ui/facts";
import { humanize } from "@/components/ui/format";
import { Menu } from "@/components/ui/menu";
import { Section } from "@/components/ui/page";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { Table, type Column } from "@/components/ui/table";
import { may } from "@/lib/kernel/access";
import { AbsenceDialog, describeAbsence } from "./absence-dialog";
import {
  EditPersonDialog,
  InviteDialog,
  RemoveDialog,
  ResetDialog,
  type Person,
  type PersonDialogProps,
} from "./person-dialogs";
import { PERSON_ROLES, ROLE_RIGHTS } from "./roles";

function describeSignIn({ signIn, roleFromGroups }: Person): string {
  const password = signIn?.secondFactor ? "password and second factor" : "password alone";
  const ways = [signIn?.singleSignOn && "single sign-on", signIn?.password && !roleFromGroups && password];
  return ways
    .filter(Boolean)
    .join(", or ")
    .replace(/^./, (first) => first.toUpperCase());
}

export function PeoplePage() {
  const me = useMe();
  const people = useQuery(api.people.list.queryOptions({ input: {} }));
  const everyone = people.data?.data ?? [];
  const endAbsence = useAction((id: string) => client.absences.end({ id }), { success: "Their work comes to them" });
  const [opened, setOpened] = useState<{ Dialog: ComponentType<PersonDialogProps>; person: Person }>();

  const columns: Column<Person>[] = [
    {
      header: "Person",
      cell: (person) => (
        <div className="wrap-anywhere">
          <span className="font-medium">{person.name}</span> {person.id === me.id && <Badge>You</Badge>}
          {person.name !== person.email && <div className="text-xs text-muted">{person.email}</div>}
          {person.absence && <div className="text-xs text-warning">{describeAbsence(person, everyone)}</div>}
        </div>
      ),
    },
    {
      header: "Role",
      cell: ({ role, roleFromGroups, lastDay }) => (
        <>
          {humanize(role)}
          {roleFromGroups && <div className="text-xs text-muted">From their groups</div>}
          {lastDay && <div className="text-xs text-muted">Until {lastDay}</div>}
        </>
      ),
    },
    {
      header: "Status",
      hideBelow: "sm",
      cell: ({ status }) =>
        status === "invited" ? (
          <StatusBadge status={status} tone="info" label="Cannot sign in yet" />
        ) : (
          <StatusBadge status={status} />
        ),
    },
  ];
  if (me.can("read_admin")) columns.push({ header: "Signs in with", hideBelow: "md", cell: describeSignIn });
  const actions: Column<Person> = {
    header: "",
    width: 56,
    align: "right",
    cell: (person) => (
      <Menu
        trigger={<Button size="sm" variant="ghost" icon={Ellipsis} aria-label={`Actions for ${person.name}`} />}
        items={[
          { label: "Edit name or role", onSelect: () => setOpened({ Dialog: EditPersonDialog, person }) },
          may(person.role, "triage") && {
            label: "Plan time away",
            onSelect: () => setOpened({ Dialog: AbsenceDialog, person }),
          },
          person.absence !== null && { label: "End time away", onSelect: () => endAbsence.mutate(person.id) },
          person.id !== me.id && {
            label: person.status === "invited" ? "Make a new link" : "Reset sign-in",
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
        description="Nobody can sign up. An admin invites each person with a link, or maps their group under Sign-in."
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
