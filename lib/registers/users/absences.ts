// While a person is away, their stand-in gets their new work and their alerts.
import { and, eq, gte, isNull, sql, type SQL } from "drizzle-orm";
import { z } from "zod";
import { users, type User } from "@/db/schema/people";
import { absences } from "@/db/schema/teamwork";
import { may, type Actor } from "@/lib/kernel/access";
import { day, id } from "@/lib/kernel/api/fields";
import { dayOf } from "@/lib/kernel/calendar/days";
import { readCompany } from "@/lib/kernel/company/read";
import type { Context, Transaction } from "@/lib/kernel/context";
import { Refusal } from "@/lib/kernel/refusal";
import { readUser } from "./read";

export const absenceFields = {
  firstDay: day,
  lastDay: day.describe("The last day away, in the company's time zone."),
  standInId: id,
};
export const absenceView = z.object({ ...absenceFields, isNow: z.boolean() });
type Absence = Omit<z.infer<typeof absenceView>, "isNow">;

const today = (ctx: Context): SQL =>
  sql`(${ctx.now()}::timestamptz at time zone (select time_zone from company))::date`;

const isNow = (ctx: Context) => sql<boolean>`${today(ctx)} between ${absences.firstDay} and ${absences.lastDay}`;

/** For a query on `users`. */
export const isAway = (ctx: Context): SQL =>
  sql`${users.id} in (select ${absences.userId} from ${absences} where ${isNow(ctx)})`;

/** Those that have not ended, by person. */
export async function readAbsences(ctx: Context): Promise<Map<string, z.infer<typeof absenceView>>> {
  const rows = await ctx.db
    .select({ absence: absences, isNow: isNow(ctx) })
    .from(absences)
    .where(gte(absences.lastDay, today(ctx)));
  return new Map(rows.map(({ absence: { userId, ...absence }, isNow }) => [userId, { ...absence, isNow }]));
}

/** Gives who acts for a person today. If every stand-in along the way is away too, that is an admin who is not. */
export async function standInFinder(ctx: Context): Promise<(userId: string) => string> {
  const away = await ctx.db.select().from(absences).where(isNow(ctx));
  if (away.length === 0) return (userId) => userId;
  const standIns = new Map(away.map(({ userId, standInId }) => [userId, standInId]));
  const [admin] = await ctx.db
    .select({ id: users.id })
    .from(users)
    .where(and(eq(users.role, "admin"), isNull(users.removedAt), sql`not ${isAway(ctx)}`))
    .orderBy(users.createdAt)
    .limit(1);
  return (userId) => {
    const chain = new Set([userId]);
    for (const link of chain) {
      const next = standIns.get(link);
      if (!next) return link;
      chain.add(next);
    }
    return admin?.id ?? userId;
  };
}

async function readSelfOrAsAdmin(tx: Transaction, actor: Actor, userId: string): Promise<User> {
  const user = await readUser(tx, userId);
  if (actor.userId !== userId && !may(actor.role, "admin"))
    throw new Refusal(403, "Only an admin can say that somebody else is away.");
  return user;
}

export async function setAbsence(tx: Transaction, actor: Actor, userId: string, absence: Absence): Promise<void> {
  const { firstDay, lastDay, standInId } = absence;
  const user = await readSelfOrAsAdmin(tx, actor, userId);
  // The lock makes a removal wait, so that its hand-over finds this.
  const [standIn] = await tx.db.select().from(users).where(eq(users.id, standInId)).for("share");
  if (!may(user.role, "triage")) throw new Refusal(422, `${user.name} owns no work, and so needs no stand-in.`);
  if (!standIn || standIn.removedAt || standInId === userId || !may(standIn.role, "triage"))
    throw new Refusal(422, "standInId: must be another current person, who can own work");
  if (may(user.role, "finance") && !may(standIn.role, "finance"))
    throw new Refusal(422, `standInId: must have finance rights, as ${user.name} does`);
  if (lastDay < firstDay) throw new Refusal(400, "lastDay: must not be before the first day");
  if (lastDay < dayOf(tx.now(), (await readCompany(tx)).timeZone)) throw new Refusal(400, "lastDay: has passed");
  const values = { firstDay, lastDay, standInId };
  await tx.db
    .insert(absences)
    .values({ userId, ...values })
    .onConflictDoUpdate({ target: absences.userId, set: values });
}

export async function endAbsence(tx: Transaction, actor: Actor, userId: string): Promise<void> {
  await readSelfOrAsAdmin(tx, actor, userId);
  await tx.db.delete(absences).where(eq(absences.userId, userId));
}

/** Whoever takes over a person's work also stands in where they did. A successor who is away themselves is back. */
export async function handOverStandingIn(tx: Transaction, fromUserId: string, toUserId: string): Promise<void> {
  const theirs = eq(absences.standInId, fromUserId);
  await tx.db.delete(absences).where(and(theirs, eq(absences.userId, toUserId)));
  await tx.db.update(absences).set({ standInId: toUserId }).where(theirs);
}
