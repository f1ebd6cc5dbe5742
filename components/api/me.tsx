"use client";

import { createContext, use } from "react";
import type { Role } from "@/db/schema/people";
import { may, type Access } from "@/lib/kernel/access";

export interface Me {
  id: string;
  email: string;
  name: string;
  role: Role;
}

export const MeContext = createContext<Me | undefined>(undefined);

/** The signed-in person. `can` only chooses what to show; the server checks every call. */
export function useMe() {
  const me = use(MeContext);
  if (!me) throw new Error("useMe needs the dashboard's shell around it.");
  return { ...me, can: (access: Access) => may(me.role, access) };
}
