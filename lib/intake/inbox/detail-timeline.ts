import { desc, eq, sql } from "drizzle-orm";
import { alias } from "drizzle-orm/pg-core";
import { z } from "zod";
import { CALL_OUTCOMES, callAttempts } from "@/db/schema/calls";
import { ATTEMPT_OUTCOMES, attempts, corrections, RECEIPT_KINDS, receipts, replays } from "@/db/schema/inbox";
import { users } from "@/db/schema/people";
import { person } from "@/lib/kernel/api/fields";
import type { Context } from "@/lib/kernel/context";
import { personColumns } from "@/lib/registers/exceptions/open-about";

const MAX_STEPS_OF_A_KIND = 200;

const at = z.date();

export const timelineView = z
  .array(
    z.discriminatedUnion("step", [
      z.object({ step: z.literal("receipt"), at, id: z.string(), kind: z.enum(RECEIPT_KINDS), sentAt: at.nullable() }),
      z.object({
        step: z.literal("attempt"),
        at,
        number: z.int(),
        outcome: z.enum(ATTEMPT_OUTCOMES),
        note: z.string().nullable(),
        mappingVersion: z.int().nullable(),
      }),
      z.object({
        step: z.literal("replay"),
        at,
        afterAttempt: z.int().describe("How many attempts came before it."),
        reason: z.string(),
        by: person,
        owner: person,
        bulkReplayId: z.string().nullable(),
      }),
      z.object({
        step: z.literal("call"),
        at,
        id: z.string().describe("Give it as `receipt` to read the answer."),
        outcome: z.enum(CALL_OUTCOMES),
        note: z.string(),
        hasAnswer: z.boolean(),
      }),
      z.object({ step: z.literal("correction"), at, reason: z.string(), by: person }),
    ]),
  )
  .describe(`Oldest first; the latest ${MAX_STEPS_OF_A_KIND} steps of each kind.`);

type Step = z.infer<typeof timelineView>[number];

/** Orders steps of one instant: a replay follows the attempts that it counted, and comes before the next. */
function turnOf(step: Step): number {
  if (step.step === "attempt") return step.number;
  return step.step === "replay" ? step.afterAttempt + 0.5 : 0;
}

export async function readTimeline({ db }: Context, id: string): Promise<Step[]> {
  const owners = alias(users, "owners");
  const [called, arrivals, tries, replayed, corrected] = await Promise.all([
    db
      .select({
        id: callAttempts.id,
        at: callAttempts.at,
        outcome: callAttempts.outcome,
        note: callAttempts.note,
        hasAnswer: sql<boolean>`${callAttempts.body} is not null`,
      })
      .from(callAttempts)
      .where(eq(callAttempts.notificationId, id))
      .orderBy(desc(callAttempts.id))
      .limit(MAX_STEPS_OF_A_KIND),
    db
      .select({ id: receipts.id, at: receipts.receivedAt, kind: receipts.kind, sentAt: receipts.sentAt })
      .from(receipts)
      .where(eq(receipts.notificationId, id))
      .orderBy(desc(receipts.id))
      .limit(MAX_STEPS_OF_A_KIND),
    db
      .select()
      .from(attempts)
      .where(eq(attempts.notificationId, id))
      .orderBy(desc(attempts.number))
      .limit(MAX_STEPS_OF_A_KIND),
    db
      .select({ replay: replays, by: personColumns, owner: { id: owners.id, email: owners.email, name: owners.name } })
      .from(replays)
      .innerJoin(users, eq(users.id, replays.userId))
      .innerJoin(owners, eq(owners.id, replays.ownerId))
      .where(eq(replays.notificationId, id))
      .orderBy(desc(replays.id))
      .limit(MAX_STEPS_OF_A_KIND),
    db
      .select({ at: corrections.at, reason: corrections.reason, by: personColumns })
      .from(corrections)
      .innerJoin(users, eq(users.id, corrections.userId))
      .where(eq(corrections.notificationId, id))
      .orderBy(desc(corrections.id))
      .limit(MAX_STEPS_OF_A_KIND),
  ]);
  const steps: Step[] = [
    ...corrected.map((row) => ({ step: "correction" as const, ...row })),
    ...replayed.map(({ replay, ...people }) => ({ step: "replay" as const, ...replay, ...people })),
    ...tries.map((row) => ({ step: "attempt" as const, ...row })),
    ...called.map((row) => ({ step: "call" as const, ...row })),
    ...arrivals.map((row) => ({ step: "receipt" as const, ...row })),
  ];
  return steps.reverse().sort((a, b) => a.at.getTime() - b.at.getTime() || turnOf(a) - turnOf(b));
}
