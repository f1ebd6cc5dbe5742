import { eq } from "drizzle-orm";
import { exceptions, PLAIN_RESOLUTIONS } from "@/db/schema/exceptions";
import { z } from "zod";
import { byId, id, reason } from "@/lib/api/fields";
import { action, operation } from "@/lib/api/operation";
import { pageOf, paging } from "@/lib/api/paging";
import { evidenceFields } from "@/lib/approvals/propose";
import { changeExceptions, closeExceptions, lockOpenException } from "./change";
import { exceptionFilter } from "./filter";
import { listExceptions } from "./list";
import { requireOwner } from "./owners";
import { exceptionView, readException } from "./view";

const list = operation("read", { method: "GET", path: "/exceptions", summary: "List exceptions" })
  .input(exceptionFilter.extend(paging))
  .output(pageOf(exceptionView))
  .handler(({ context: { ctx, actor }, input }) => listExceptions(ctx, actor, input));

const assign = action("triage", {
  method: "POST",
  path: "/exceptions/{id}/assign",
  summary: "Give an exception to someone",
  audited: ["ownerId"],
})
  .input(byId.extend({ ownerId: id }))
  .output(exceptionView)
  .handler(async ({ context: { ctx, actor }, input: { id, ownerId } }) => {
    await requireOwner(ctx, ownerId);
    await lockOpenException(ctx, id);
    await changeExceptions(
      ctx,
      eq(exceptions.id, id),
      { ownerId },
      { type: "assigned", userId: actor.userId, ownerId },
    );
    return readException(ctx, id);
  });

const close = action("triage", {
  method: "POST",
  path: "/exceptions/{id}/close",
  summary: "Close an exception",
  audited: ["resolution"],
})
  .input(byId.extend({ resolution: z.enum(PLAIN_RESOLUTIONS), reason, ...evidenceFields }))
  .output(exceptionView)
  .handler(async ({ context: { ctx, actor }, input: { id, ...closure } }) => {
    await lockOpenException(ctx, id);
    await closeExceptions(ctx, eq(exceptions.id, id), { ...closure, userId: actor.userId });
    return readException(ctx, id);
  });

export const exceptionOperations = { exceptions: { list, assign, close } };
