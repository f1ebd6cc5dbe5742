"use client";

import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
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
  const [picked, setPicked] = useState<string>();
  const chosen = picked ?? defaultValue ?? me.id;
  const options = usePeople()
    .filter((user) => user.id === chosen || may(user.role, access))
    .map(({ id, name, email, absence }) => ({
      value: id,
      label: `${name} (${id === me.id ? "you" : email})${absence?.isNow ? ", away" : ""}`,
    }));
  // A select that lacks its value shows its first option, and would send that.
  if (!options.some(({ value }) => value === chosen))
    options.unshift({ value: chosen, label: options.length > 0 ? "Somebody who is not listed" : "Loading…" });
  return (
    <SelectField
      required
      name={name}
      label={label}
      hint={hint}
      value={chosen}
      onChange={(event) => setPicked(event.target.value)}
      options={options}
    />
  );
}
