// An app's key credits wallets with nobody's approval, so somebody other than the key's owner is shown the sums.
import { and, eq, gt, isNull, lte, or } from "drizzle-orm";
import { appCredits } from "@/db/schema/approvals";
import { apiKeys, users } from "@/db/schema/people";
import { transaction, type Context } from "@/lib/kernel/context";
import { DAY_MS, later } from "@/lib/kernel/durations";
import { spellAmount } from "@/lib/kernel/money/amount";
import { secondPerson } from "@/lib/registers/proposals/propose";
import { askForSecondLook } from "@/lib/registers/proposals/second-look";

const REPORT_EVERY_MS = 7 * DAY_MS;

/** A key's first credit is reported at once. Later ones are each week, or as soon as they outweigh all before them. */
export const reportAppCredits = (ctx: Context): Promise<boolean> =>
  transaction(ctx, async (tx) => {
    const { apiKeyId, currency, count, amount, reported, reportedAt } = appCredits;
    const isDue = or(isNull(reportedAt), gt(amount, reported), lte(reportedAt, later(tx.now(), -REPORT_EVERY_MS)));
    const due = await tx.db
      .select({ sum: appCredits, keyName: apiKeys.name, userId: users.id, userName: users.name })
      .from(appCredits)
      .innerJoin(apiKeys, eq(apiKeys.id, apiKeyId))
      .innerJoin(users, eq(users.id, apiKeys.userId))
      .where(and(gt(count, 0), isDue))
      .for("no key update", { of: appCredits, skipLocked: true });
    for (const { sum, keyName, userId, userName } of due) {
      // The sum is kept until there is somebody else in finance.
      const ownerId = await secondPerson(tx, userId);
      if (!ownerId) continue;
      const credits = `${sum.count} ${sum.count === 1 ? "credit" : "credits"}`;
      const since = sum.reportedAt ? `&from=${sum.reportedAt.toISOString()}` : "";
      await askForSecondLook(tx, {
        userId,
        ownerId,
        fault: "An app's key credited live wallets.",
        cause: `${userName}'s app key "${keyName}" gave ${spellAmount(sum.amount, sum.currency)} to live wallets in ${credits}, which nobody approved.`,
        link: `/audit?tab=apps&action=wallets.credit${since}`,
      });
      await tx.db
        .update(appCredits)
        .set({ count: 0, amount: 0n, reported: sum.reported + sum.amount, reportedAt: tx.now() })
        .where(and(eq(apiKeyId, sum.apiKeyId), eq(currency, sum.currency)));
    }
    return false;
  });
