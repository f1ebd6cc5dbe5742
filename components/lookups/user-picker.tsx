"use client";

import { useQuery } from "@tanstack/react-query";
import { api } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { SelectField, type Labelled } from "@/components/ui/form/fields";
import { may, type Access } from "@/lib/kernel/access";

export function usePeople() {
  return useQuery(api.people.list.queryOptions({ input: { limit: 200 }, staleTime: 60_000 })).data?.data ?? [];
}

export function usePersonName() {
  const people = usePeople();
  return (id: string) => people.find((person) => person.id === id)?.name ?? null;
}

interface UserPickerProps extends Partial<Labelled> {
  name?: string;
  /** Defaults to the signed-in person. */
  defaultValue?: string;
  /** Offers only the people who may do this work. */
  access?: Access;
}

export function UserPicker({
  name = "ownerId",
  label = "Owner",
  hint,
  defaultValue,
  access = "triage",
}: UserPickerProps) {
  const me = useMe();
  const chosen = defaultValue ?? me.id;
  const options = usePeople()
    .filter((user) => user.id === chosen || may(user.role, access))
    .map((user) => ({ value: user.id, label: `${user.name} (${user.id === me.id ? "you" : user.email})` }));
  // A select takes its default when it mounts, so it mounts again once the people have loaded.
  return (
    <SelectField
      key={options.length}
      required
      name={name}
      label={label}
      hint={hint}
      defaultValue={chosen}
      options={options.length > 0 ? options : [{ value: chosen, label: "Loading…" }]}
    />
  );
}
