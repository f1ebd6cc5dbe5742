import { and, desc, eq, type SQL } from "drizzle-orm";
import { z } from "zod";
import { exceptions } from "@/db/schema/exceptions";
import { users } from "@/db/schema/people";
import { person } from "@/lib/kernel/api/fields";
import type { Context } from "@/lib/kernel/context";

const MAX_SHOWN = 10;

export const personColumns = { id: users.id, email: users.email, name: users.name };

export const openExceptionView = z.object({ id: z.string(), kind: z.string(), cause: z.string(), owner: person });

/** The open exceptions about a record, so that its page can say whose problem it is. */
export const openExceptionsAbout = (ctx: Context, record: SQL) =>
  ctx.db
    .select({ id: exceptions.id, kind: exceptions.kind, cause: exceptions.cause, owner: personColumns })
    .from(exceptions)
    .innerJoin(users, eq(users.id, exceptions.ownerId))
    .where(and(record, eq(exceptions.status, "open")))
    .orderBy(desc(exceptions.id))
    .limit(MAX_SHOWN);
