import { insertMany } from "@/db/bulk";
import { auditLog, auditRecords } from "@/db/schema/people";
import type { Actor } from "@/lib/kernel/access";
import type { Context } from "@/lib/kernel/context";
import { newId } from "@/lib/kernel/ids";
import { takeActedOn } from "./acted-on";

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
  ctx: Context,
  actor: Partial<Actor>,
  { details, ...entry }: AuditEntry,
): Promise<void> {
  const at = ctx.now();
  const id = newId(at);
  const text =
    details && JSON.stringify(details, (_, value: unknown) => (typeof value === "bigint" ? String(value) : value));
  await ctx.db.insert(auditLog).values({
    id,
    at,
    userId: actor.userId,
    keyId: actor.keyId,
    byApp: actor.role === "app",
    ...entry,
    details: text,
  });
  await insertMany(
    ctx.db,
    auditRecords,
    takeActedOn(ctx).map((record) => ({ ...record, entryId: id })),
  );
}
