import { auditLog } from "@/db/schema/people";
import type { Actor } from "@/lib/auth/access";
import type { Context } from "@/lib/context";
import { newId } from "@/lib/ids";

export interface AuditEntry {
  /** An operation's name, such as `sources.create`. */
  action: string;
  subject?: string;
  reason?: string;
  /** Never a secret. */
  details?: Record<string, unknown>;
}

/** Whoever runs the server, through its command line or its settings. */
export const SERVER = {};

export async function recordAudit(
  tx: Context,
  actor: Partial<Actor>,
  { details, ...entry }: AuditEntry,
): Promise<void> {
  const at = tx.now();
  const text =
    details && JSON.stringify(details, (_, value: unknown) => (typeof value === "bigint" ? String(value) : value));
  await tx.db.insert(auditLog).values({
    id: newId(at),
    at,
    userId: actor.userId,
    keyId: actor.keyId,
    byApp: actor.role === "app",
    ...entry,
    details: text,
  });
}
