"use client";

import { useState, type ReactNode } from "react";
import { SelectField } from "@/components/ui/form/fields";
import type { PersonRole, Role } from "@/db/schema/people";

export const PERSON_ROLES = [
  "admin",
  "finance",
  "support",
  "auditor",
  "viewer",
] as const satisfies readonly PersonRole[];

export const ROLE_RIGHTS: Record<Role, string> = {
  admin: "Everything, including people, sources, endpoints and alerts.",
  finance: "All that support does, and moves money with a second person's approval. Reads the audit log.",
  support: "Investigates, replays, assigns and closes. Cannot move money by hand.",
  auditor: "Reads everything, with the audit log, raw bodies and evidence. Changes nothing.",
  viewer: "Reads only, and never raw bodies, which hold personal data.",
  app: "Registers invoices and manages wallets, and nothing else.",
};

interface RoleFieldProps {
  roles: readonly Role[];
  defaultValue: Role;
  /** The fields that depend on the role. */
  children?: (chosen: Role) => ReactNode;
}

export function RoleField({ roles, defaultValue, children }: RoleFieldProps) {
  const [chosen, setChosen] = useState(defaultValue);
  return (
    <>
      <SelectField
        name="role"
        label="Role"
        options={roles}
        hint={ROLE_RIGHTS[chosen]}
        value={chosen}
        onChange={(event) => setChosen(roles.find((role) => role === event.target.value) ?? defaultValue)}
      />
      {children?.(chosen)}
    </>
  );
}
