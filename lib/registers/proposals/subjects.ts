// At most one proposal waits about any subject, so two that conflict cannot both take effect.
import { and, eq, inArray, like, sql, type SQL } from "drizzle-orm";
import { z } from "zod";
import { arrayOf, isAnyOf } from "@/db/bulk";
import { proposals, waitingSubjects } from "@/db/schema/approvals";
import { exceptions } from "@/db/schema/exceptions";
import { users } from "@/db/schema/people";
import { person } from "@/lib/kernel/api/fields";
import type { Context, Transaction } from "@/lib/kernel/context";

const EXCEPTION = "exception:";

/** The subject of whatever mends this exception. Its page and its history then show the proposal. */
export const exceptionSubject = (id: string): string => EXCEPTION + id;

export const exceptionsAmong = (subjects: string[]): string[] =>
  subjects.filter((subject) => subject.startsWith(EXCEPTION)).map((subject) => subject.slice(EXCEPTION.length));

/** The subjects of those exceptions that match and about which a proposal waits. */
export async function subjectsWaitedOn(ctx: Context, where: SQL | undefined): Promise<string[]> {
  const { subject } = waitingSubjects;
  const waitedOn = ctx.db
    .select({ id: sql`substr(${subject}, ${EXCEPTION.length + 1}::integer)::uuid` })
    .from(waitingSubjects)
    .where(like(subject, `${EXCEPTION}%`));
  const rows = await ctx.db
    .select({ id: exceptions.id })
    .from(exceptions)
    .where(and(where, sql`${exceptions.id} = any(array(${waitedOn.getSQL()}))`));
  return rows.map(({ id }) => exceptionSubject(id));
}

export const waitingView = z.object({ id: z.string(), summary: z.string(), proposedBy: person });
export type Waiting = z.infer<typeof waitingView>;

function selectWaiting(ctx: Context, subjects: string[]) {
  const holders = ctx.db
    .select({ id: waitingSubjects.proposalId })
    .from(waitingSubjects)
    .where(isAnyOf(waitingSubjects.subject, subjects));
  const proposedBy = { id: users.id, email: users.email, name: users.name };
  return ctx.db
    .select({ id: proposals.id, summary: proposals.summary, proposedBy })
    .from(proposals)
    .innerJoin(users, eq(users.id, proposals.proposedBy))
    .where(and(inArray(proposals.id, holders), eq(proposals.status, "pending")))
    .orderBy(proposals.id);
}

/** The proposals that wait about any of these subjects. */
export const waitingAbout = async (ctx: Context, subjects: string[]): Promise<Waiting[]> =>
  selectWaiting(ctx, subjects);

export interface Withdrawal {
  /** Whose action overtook them. Without it, Quittance's. */
  userId?: string;
  because: string;
  replacedBy?: string;
}

/** For an action that goes through at once, and so overtakes what waits about its subjects. */
export async function withdrawWaiting(
  tx: Transaction,
  subjects: string[],
  { userId, because, replacedBy }: Withdrawal,
): Promise<Waiting[]> {
  const waiting = await selectWaiting(tx, subjects).for("no key update", { of: proposals });
  if (waiting.length === 0) return [];
  const ids = waiting.map(({ id }) => id);
  const decision = { decidedBy: userId, decidedAt: tx.now(), decidedBecause: because, replacedBy };
  await tx.db
    .update(proposals)
    .set({ status: "withdrawn", input: null, details: [], ...decision })
    .where(isAnyOf(proposals.id, ids));
  return waiting;
}

/** Takes the subjects for a new proposal, and gives the proposals that were withdrawn to make way for it. */
export async function takeSubjects(
  tx: Transaction,
  subjects: string[],
  withdrawal: Required<Withdrawal>,
): Promise<Waiting[]> {
  const id = withdrawal.replacedBy;
  const withdrawn: Waiting[] = [];
  const held = eq(waitingSubjects.proposalId, id);
  // The insert waits for a proposal that is being made at this moment, which the next round then withdraws.
  do {
    withdrawn.push(...(await withdrawWaiting(tx, subjects, withdrawal)));
    await tx.db.execute(sql`
      insert into ${waitingSubjects} (subject, proposal_id)
      select subject, ${id} from unnest(${arrayOf(subjects, "text")}) subject order by 1
      on conflict do nothing`);
  } while ((await tx.db.$count(waitingSubjects, held)) < new Set(subjects).size);
  return withdrawn;
}
