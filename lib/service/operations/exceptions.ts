import { eq } from "drizzle-orm";
import { z } from "zod";
import { exceptions, SEVERITIES } from "@/db/schema/exceptions";
import { adjustmentInput, adjustmentProposal } from "@/lib/finance/mending/adjust";
import { correctionInput, correctionProposal } from "@/lib/finance/mending/correct";
import { differenceView, showDifference } from "@/lib/finance/mending/differences";
import { byId, instant, reason } from "@/lib/kernel/api/fields";
import { pageOf, paging } from "@/lib/kernel/api/paging";
import type { Transaction } from "@/lib/kernel/context";
import { byHandInput, raiseByHand } from "@/lib/oversight/teamwork/raise-by-hand";
import { changeExceptions, lockOpenException } from "@/lib/registers/exceptions/change";
import { exceptionFilter } from "@/lib/registers/exceptions/filter";
import { eventView, MAX_EVENTS_SHOWN, readHistory } from "@/lib/registers/exceptions/history";
import { listExceptions } from "@/lib/registers/exceptions/list";
import { rescheduleException } from "@/lib/registers/exceptions/reschedule";
import { assignExceptions, reopenException, snoozeExceptions } from "@/lib/registers/exceptions/triage";
import { exceptionView, readException } from "@/lib/registers/exceptions/view";
import { requireFile } from "@/lib/registers/files/read";
import { closeInstead } from "@/lib/registers/proposals/close-instead";
import { evidenceFields, proposalFields, proposalOutcome, propose } from "@/lib/registers/proposals/propose";
import { assignment, closure, groupOperations, snoozing, tags } from "./exception-groups";
import { action, operation } from "./operation";

const route = (verb: string, summary: string, ...audited: string[]) =>
  ({ method: "POST", path: `/exceptions/{id}/${verb}`, summary, tags, audited }) as const;

const itself = (id: string) => eq(exceptions.id, id);

async function whileOpen(tx: Transaction, id: string, change: () => Promise<unknown>) {
  await lockOpenException(tx, id);
  await change();
  return readException(tx, id);
}

const list = operation("read", {
  method: "GET",
  path: "/exceptions",
  summary: "List exceptions",
  description: "Open ones run by due time, closed ones from the last closed, and both together from the newest.",
  tags,
})
  .input(exceptionFilter.extend(paging))
  .output(pageOf(exceptionView))
  .handler(({ context: { ctx, actor }, input }) => listExceptions(ctx, actor, input));

const get = operation("read", {
  method: "GET",
  path: "/exceptions/{id}",
  summary: "Read an exception with its history",
  tags,
})
  .input(byId)
  .output(
    exceptionView.extend({
      difference: differenceView,
      history: z.array(eventView).describe(`The latest ${MAX_EVENTS_SHOWN}, oldest first.`),
    }),
  )
  .handler(async ({ context: { ctx }, input: { id } }) => ({
    ...(await readException(ctx, id)),
    difference: await showDifference(ctx, id),
    history: await readHistory(ctx, id),
  }));

const raise = action("triage", {
  method: "POST",
  path: "/exceptions",
  summary: "Open an exception on a payment by hand",
  tags,
  audited: ["paymentId", "ownerId", "severity", "amount"],
})
  .input(byHandInput)
  .output(exceptionView)
  .handler(({ context: { ctx, actor }, input }) => raiseByHand(ctx, actor, input));

const assign = action("triage", route("assign", "Give an exception to someone", "ownerId"))
  .input(byId.extend(assignment))
  .output(exceptionView)
  .handler(({ context: { ctx, actor }, input }) =>
    whileOpen(ctx, input.id, () => assignExceptions(ctx, actor, itself(input.id), input)),
  );

const snooze = action("triage", route("snooze", "Hide an exception for a while", "until"))
  .input(byId.extend(snoozing))
  .output(exceptionView)
  .handler(({ context: { ctx, actor }, input }) =>
    whileOpen(ctx, input.id, () => snoozeExceptions(ctx, actor, itself(input.id), input)),
  );

const reschedule = action(
  "triage",
  route("reschedule", "Change an exception's severity or due time", "severity", "dueAt"),
)
  .input(byId.extend({ severity: z.enum(SEVERITIES).optional(), dueAt: instant.optional(), reason }))
  .output(exceptionView)
  .handler(async ({ context: { ctx, actor }, input }) => {
    await rescheduleException(ctx, actor, input);
    return readException(ctx, input.id);
  });

const comment = action("triage", route("comments", "Add a comment to an exception's history", "fileId"))
  .input(
    byId.extend({ text: z.string().trim().min(1, "must not be empty").max(10_000), fileId: evidenceFields.fileId }),
  )
  .output(exceptionView)
  .handler(async ({ context: { ctx, actor }, input: { id, text, fileId } }) => {
    if (fileId) await requireFile(ctx, fileId);
    await changeExceptions(ctx, itself(id), {}, { type: "commented", userId: actor.userId, note: text, fileId });
    return readException(ctx, id);
  });

const close = action(
  "triage",
  route("close", "Close an exception, leaving the books as they are", "resolution", "evidence", "fileId"),
)
  .input(byId.extend(closure))
  .output(exceptionView)
  .handler(({ context: { ctx, actor }, input }) =>
    whileOpen(ctx, input.id, () => closeInstead(ctx, actor, itself(input.id), input)),
  );

const reopen = action("triage", route("reopen", "Undo a closure that moved no money"))
  .input(byId.extend({ reason }))
  .output(exceptionView)
  .handler(async ({ context: { ctx, actor }, input: { id, reason } }) => {
    await reopenException(ctx, actor, id, reason);
    return readException(ctx, id);
  });

const correct = action(
  "finance",
  route("correct", "Propose a corrected body for an exception's notification", "fileId"),
)
  .input(correctionInput.extend(proposalFields))
  .output(proposalOutcome)
  .handler(({ context: { ctx, actor }, input: { id, body, ...grounds } }) =>
    propose(ctx, actor, correctionProposal, { id, body }, { ...grounds, exceptionId: id }),
  );

const adjust = action(
  "finance",
  route(
    "adjust",
    "Propose an adjustment or a write-off that explains an exception's difference",
    "kind",
    "amount",
    "currency",
    "account",
    "side",
    "fileId",
  ),
)
  .input(adjustmentInput.extend(proposalFields))
  .output(proposalOutcome)
  .handler(({ context: { ctx, actor }, input }) =>
    propose(ctx, actor, adjustmentProposal, adjustmentInput.parse(input), { ...input, exceptionId: input.id }),
  );

export const exceptionOperations = {
  exceptions: { list, get, raise, assign, snooze, reschedule, comment, close, reopen, correct, adjust },
  exceptionGroups: groupOperations,
};
