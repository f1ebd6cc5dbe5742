import { and, inArray, lt, not, type SQL } from "drizzle-orm";
import { z } from "zod";
import { isAnyOf } from "@/db/bulk";
import { exceptions } from "@/db/schema/exceptions";
import { notifications } from "@/db/schema/inbox";
import { matchingNotifications, notificationFilter } from "@/lib/intake/inbox/list-filter";
import type { Actor } from "@/lib/kernel/access";
import { id, instant } from "@/lib/kernel/api/fields";
import { spellTime } from "@/lib/kernel/calendar/days";
import type { Context } from "@/lib/kernel/context";
import { later } from "@/lib/kernel/durations";
import { idFloor } from "@/lib/kernel/ids";
import { Refusal } from "@/lib/kernel/refusal";
import { exceptionSelection, selected } from "@/lib/registers/exceptions/filter";

export const MAX_NOTIFICATIONS = 1_000_000;

/** Exactly one of `ids`, `filter` and `exceptions`. */
export const replayChoice = z.object({
  ids: z.array(id).max(100_000).optional().describe("These notifications."),
  filter: notificationFilter.strict().optional().describe("All that match. `{}` is the whole inbox."),
  exceptions: exceptionSelection.optional().describe("The notifications of these open exceptions."),
  except: z.array(id).max(100_000).optional().describe("Leaves these notifications out."),
  asOf: instant.optional().describe("The preview's, which leaves out whatever has arrived since."),
});
export type ReplayChoice = z.infer<typeof replayChoice>;

export async function chosenNotifications(ctx: Context, actor: Actor, choice: ReplayChoice): Promise<SQL | undefined> {
  const { ids, filter, exceptions: selection, except, asOf } = choice;
  if ([ids, filter, selection].filter(Boolean).length !== 1)
    throw new Refusal(400, "Give exactly one of ids, filter and exceptions.");
  return and(
    ids && isAnyOf(notifications.id, ids),
    filter && (await matchingNotifications(ctx, actor, filter)),
    selection &&
      inArray(
        notifications.id,
        ctx.db
          .select({ id: exceptions.notificationId })
          .from(exceptions)
          .where(selected(ctx, actor, selection)),
      ),
    except && not(isAnyOf(notifications.id, except)),
    asOf && lt(notifications.id, idFloor(later(asOf, 1))),
  );
}

export function checkCount(count: number): void {
  if (count > MAX_NOTIFICATIONS)
    throw new Refusal(
      413,
      `One bulk replay takes at most ${MAX_NOTIFICATIONS.toLocaleString("en-US")} notifications. Narrow the time range.`,
    );
}

export function describeChoice({ ids, filter, except = [] }: ReplayChoice): string {
  if (ids) return "A selection from the inbox";
  if (!filter) return "The notifications of open exceptions";
  const terms = Object.entries(filter).flatMap(([name, value]) =>
    value ? `${name} ${value instanceof Date ? spellTime(value) : value}` : [],
  );
  const matching = terms.length === 0 ? "The whole inbox" : `All with ${terms.join(", ")}`;
  return except.length === 0 ? matching : `${matching}, except ${except.length}`;
}
