import { and, eq, sql } from "drizzle-orm";
import { insertMany, isAnyOf } from "@/db/bulk";
import type { Micros } from "@/db/micros";
import { exceptions } from "@/db/schema/exceptions";
import { users } from "@/db/schema/people";
import { sources } from "@/db/schema/sources";
import type { Context } from "@/lib/context";
import { newId } from "@/lib/ids";
import { found } from "@/lib/refusal";
import { EXCEPTION_KINDS, type ExceptionKind, type Severity } from "./kinds";

export interface ExceptionDraft {
  /** Names the problem for life: raising it again updates or reopens the same exception. */
  key: string;
  kind: ExceptionKind;
  cause: string;
  /** Exceptions of one kind and source that share this form one group. The cause, if absent. */
  fault?: string;
  /** Else the source's owner for the kind, else an admin. */
  ownerId?: string | null;
  severity?: Severity;
  /** At risk. */
  amount?: Micros;
  currency?: string | null;
  sourceId?: number | null;
  notificationId?: string;
  paymentId?: string | null;
  invoiceId?: string;
  walletId?: string;
  /** The dashboard path of any other record that it is about, such as a message or a gap. */
  link?: string;
}

export interface Healing {
  key: string;
  /** Why the cause is gone, as a sentence. */
  because: string;
}

export async function raiseExceptions(tx: Context, drafts: ExceptionDraft[]): Promise<void> {
  if (drafts.length === 0) return;
  const raisedAt = tx.now();
  const owners = await tx.db.select().from(sources);
  const [admin] = await tx.db.select().from(users).where(eq(users.role, "admin")).limit(1);
  const rows = [...new Map(drafts.map((draft) => [draft.key, draft])).values()].map((draft) => ({
    ...draft,
    id: newId(raisedAt),
    status: "open" as const,
    raisedAt,
    ownerId:
      draft.ownerId ??
      owners.find(({ id }) => id === draft.sourceId)?.[`${EXCEPTION_KINDS[draft.kind].desk}OwnerId`] ??
      found(admin, "admin").id,
  }));
  await insertMany(
    tx.db,
    exceptions,
    rows,
    sql`on conflict (key) do update set status = 'open', cause = excluded.cause`,
  );
}

export async function healExceptions(tx: Context, healings: Healing[]): Promise<void> {
  if (healings.length === 0) return;
  const keys = healings.map(({ key }) => key);
  await tx.db
    .update(exceptions)
    .set({ status: "closed", closedAt: tx.now() })
    .where(and(isAnyOf(exceptions.key, keys), eq(exceptions.status, "open")));
}
