import type { Role } from "@/db/schema/people";

/** Who may call an operation. Every operation names one of these. */
export const ACCESS = {
  read: ["admin", "finance", "support", "auditor", "viewer"],
  /** Raw bodies hold personal data. */
  read_bodies: ["admin", "finance", "support", "auditor"],
  /** A payment's customer, metadata and last four digits. The app gets them in its messages too. */
  read_customers: ["admin", "finance", "support", "auditor", "app"],
  /** What finance reads and support does not, such as the audit log and a month's pack. */
  read_finance: ["admin", "finance", "auditor"],
  /** How the installation is set up, such as its backups and everyone's keys. Never a secret. */
  read_admin: ["admin", "auditor"],
  /** Replay, assign, comment, close: work that moves no money on the person's own word. */
  triage: ["admin", "finance", "support"],
  finance: ["admin", "finance"],
  admin: ["admin"],
  /** Invoices and wallets, which the user's own app works. */
  app_read: ["admin", "finance", "support", "auditor", "viewer", "app"],
  app_write: ["admin", "finance", "app"],
} satisfies Record<string, Role[]>;

export type Access = keyof typeof ACCESS;

/** A person, in the dashboard or through one of their keys. */
export interface Actor {
  userId: string;
  role: Role;
  keyId?: string;
  /** `provedAt` is when they last showed who they are, here or to the issuer. */
  session?: { id: string; provedAt: Date };
}

export const may = (role: Role, access: Access): boolean => (ACCESS[access] as Role[]).includes(role);

/** Whether `role` may do all that `other` may. */
export const covers = (role: Role, other: Role): boolean =>
  (Object.keys(ACCESS) as Access[]).every((access) => may(role, access) || !may(other, access));

/** A key never has more rights than its user has now. Undefined where neither role lies within the other. */
export function roleOfKey(keyRole: Role, userRole: Role): Role | undefined {
  if (covers(userRole, keyRole)) return keyRole;
  return covers(keyRole, userRole) ? userRole : undefined;
}
