import { z } from "zod";
import { BLOCKER_KINDS, type SignOff } from "@/db/formats/closing";
import type { KeptReports } from "@/db/formats/month-reports";
import { lockNames } from "@/db/locks";
import { company } from "@/db/schema/company";
import { closings } from "@/db/schema/months";
import type { Actor } from "@/lib/kernel/access";
import { month } from "@/lib/kernel/api/fields";
import type { Transaction } from "@/lib/kernel/context";
import { Refusal } from "@/lib/kernel/refusal";
import { recordAudit } from "@/lib/registers/audit/record";
import { readUser } from "@/lib/registers/users/read";
import { readMonth } from "./read";
import { keepReconciliations } from "./reconciliations";
import { workOutReports } from "./reports";

export const closeRequest = z.object({
  month,
  signedAs: z.string().trim().min(1, "must not be empty").max(200).describe("The signer's full name."),
  note: z.string().trim().max(2000).optional().describe("Required with `waive`, to say why."),
  waive: z.array(z.enum(BLOCKER_KINDS)).max(BLOCKER_KINDS.length).default([]).describe("Kinds of blocker to accept."),
});

const MAX_NAMED = 3;

export async function closeMonth(tx: Transaction, actor: Actor, request: z.infer<typeof closeRequest>): Promise<void> {
  const { month, signedAs, note, waive } = request;
  // Waits for every transaction that is posting, and holds back the next until the month is locked.
  await lockNames(tx.db, ["books"]);
  const { status, closeFirst, blockers, ...period } = await readMonth(tx, month);
  if (status === "running") throw new Refusal(409, `${month} has not ended in ${period.timeZone}.`);
  if (status !== "open") throw new Refusal(409, `${month} is ${status} already.`);
  if (closeFirst) throw new Refusal(409, `Months close in order. Close ${closeFirst} first.`);

  const standing = blockers.filter(({ kind, waivable }) => !waivable || !waive.includes(kind));
  if (standing.length > 0) {
    const named = standing.slice(0, MAX_NAMED).map(({ text }) => text);
    const more = standing.length > MAX_NAMED ? `; and ${standing.length - MAX_NAMED} more` : "";
    throw new Refusal(409, `${month} cannot be closed yet. ${named.join("; ")}${more}.`, { blockers: standing });
  }
  if (blockers.length > 0 && !note)
    throw new Refusal(400, "note: must say why the month is closed in spite of what is waived");

  const { id, email, name } = await readUser(tx, actor.userId);
  const signOff: SignOff = { signedAs, by: { id, email, name }, note: note || null, waived: blockers };
  const reports: KeptReports = {
    live: await workOutReports(tx, { ...period, mode: "live" }),
    test: await workOutReports(tx, { ...period, mode: "test" }),
  };
  const reconciliations = await keepReconciliations(tx, period);
  // Written before the time of the close is taken, so that the pack's audit log ends with it.
  await recordAudit(tx, actor, { action: "months.close", subject: month, reason: note, details: { signedAs, waive } });
  await tx.db.insert(closings).values({ month, closedAt: tx.now(), closedBy: id, signOff, reports, reconciliations });
  await tx.db.update(company).set({ closedUntil: period.to });
}
