// Monday's email about the week before, for those who want it.
import { and, eq, isNull, lt } from "drizzle-orm";
import { Temporal } from "temporal-polyfill";
import { z } from "zod";
import { users } from "@/db/schema/people";
import { digestReaders } from "@/db/schema/teamwork";
import { readCompany } from "@/lib/kernel/company/read";
import { transaction, type Context, type Transaction } from "@/lib/kernel/context";
import { readChannels } from "@/lib/registers/outbox/notices/channels";
import { notify } from "@/lib/registers/outbox/notices/notify";
import { wordWeek } from "./digest-wording";

const SENT_AT_HOUR = 7;

export const digestView = z.object({
  wanted: z.boolean(),
  canBeSent: z.boolean().describe("Whether a mail server is set up."),
  latest: z.object({ subject: z.string(), text: z.string() }).describe("Last week's, with what is open now."),
});

/** The latest Monday whose hour for the digest has come. */
async function latestMonday(ctx: Context): Promise<string> {
  const { timeZone } = await readCompany(ctx);
  const local = Temporal.Instant.fromEpochMilliseconds(ctx.now().getTime()).toZonedDateTimeISO(timeZone);
  const day = local.toPlainDateTime().subtract({ hours: SENT_AT_HOUR }).toPlainDate();
  return day.subtract({ days: day.dayOfWeek - 1 }).toString();
}

export async function readDigest(ctx: Context, userId: string): Promise<z.infer<typeof digestView>> {
  return {
    wanted: (await ctx.db.$count(digestReaders, eq(digestReaders.userId, userId))) > 0,
    canBeSent: (await readChannels(ctx, ["email"])).length > 0,
    latest: await wordWeek(ctx, await latestMonday(ctx)),
  };
}

export async function wantDigest(tx: Transaction, userId: string, wanted: boolean): Promise<void> {
  if (!wanted) await tx.db.delete(digestReaders).where(eq(digestReaders.userId, userId));
  else
    await tx.db
      .insert(digestReaders)
      .values({ userId, sentFor: await latestMonday(tx) })
      .onConflictDoNothing();
}

/** One that no worker was there to send on Monday goes as soon as one is. */
export const sendDigests = (ctx: Context): Promise<boolean> =>
  transaction(ctx, async (tx) => {
    const monday = await latestMonday(tx);
    const readers = await tx.db
      .update(digestReaders)
      .set({ sentFor: monday })
      .from(users)
      .where(and(eq(users.id, digestReaders.userId), isNull(users.removedAt), lt(digestReaders.sentFor, monday)))
      .returning({ email: users.email });
    const emails = readers.map(({ email }) => email);
    if (emails.length > 0) await notify(tx, { key: `digest/${monday}`, emails, ...(await wordWeek(tx, monday)) });
    return false;
  });
