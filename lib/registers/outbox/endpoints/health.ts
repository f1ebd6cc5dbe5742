import { and, isNull } from "drizzle-orm";
import { z } from "zod";
import { endpoints } from "@/db/schema/outbox";
import type { Context } from "@/lib/kernel/context";
import { inIndexOrder } from "../backlog";
import { COUNT_LIMIT } from "../limits";
import { isSwitchedOff } from "../sending/lease";
import { isWebhook } from "./change";
import { backlogFigures } from "./list";
import { statusOf } from "./status";

const count = z.int().describe(`Counted up to ${COUNT_LIMIT} for each endpoint and state.`);

export const outboxHealthView = z.object({
  endpoints: z.int(),
  failingEndpoints: z.int().describe("Those whose status is `failing` or `down`."),
  waiting: count,
  heldByPause: z.int().describe("Those of `waiting` whose endpoint is paused, or all while the outbox is."),
  retrying: count,
  undelivered: count,
  oldestWaitingAt: z.date().nullable(),
});

export async function outboxHealth(ctx: Context): Promise<z.infer<typeof outboxHealthView>> {
  const rows = await inIndexOrder(ctx, ({ db }) =>
    db
      .select({ paused: endpoints.paused, isHeld: isSwitchedOff, failures: endpoints.failures, ...backlogFigures })
      .from(endpoints)
      .where(and(isWebhook, isNull(endpoints.listensUntil))),
  );
  const total = (state: "queued" | "retrying" | "undelivered") => rows.reduce((sum, row) => sum + row[state], 0);
  const waitingSince = rows.flatMap(({ oldestWaitingAt }) => oldestWaitingAt?.getTime() ?? []);
  return {
    endpoints: rows.length,
    failingEndpoints: rows.filter((row) => ["failing", "down"].includes(statusOf(row, row))).length,
    waiting: total("queued") + total("retrying"),
    heldByPause: rows.reduce((sum, row) => sum + (row.isHeld ? row.queued + row.retrying : 0), 0),
    retrying: total("retrying"),
    undelivered: total("undelivered"),
    oldestWaitingAt: waitingSince.length > 0 ? new Date(Math.min(...waitingSince)) : null,
  };
}
