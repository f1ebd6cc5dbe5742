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

function rowOf(ctx: Context, actor: Partial<Actor>, { details, ...entry }: AuditEntry) {
  const at = ctx.now();
  const text =
    details && JSON.stringify(details, (_, value: unknown) => (typeof value === "bigint" ? String(value) : value));
  return {
    id: newId(at),
    at,
    userId: actor.userId,
    keyId: actor.keyId,
    byApp: actor.role === "app",
    ...entry,
    details: text,
  };
}

export async function recordAudit(ctx: Context, actor: Partial<Actor>, entry: AuditEntry): Promise<void> {
  const row = rowOf(ctx, actor, entry);
  await ctx.db.insert(auditLog).values(row);
  await insertMany(
    ctx.db,
    auditRecords,
    takeActedOn(ctx).map((record) => ({ ...record, entryId: row.id })),
  );
}

/** For many actions of one kind, each of which names its record as its subject. */
export async function recordAudits(ctx: Context, actor: Actor, entries: AuditEntry[]): Promise<void> {
  await insertMany(
    ctx.db,
    auditLog,
    entries.map((entry) => rowOf(ctx, actor, entry)),
  );
}
