import { sql } from "drizzle-orm";
import { z } from "zod";
import { blockerView, type SignOff } from "@/db/formats/closing";
import type { KeptReports } from "@/db/formats/month-reports";
import { lockNames } from "@/db/locks";
import { company } from "@/db/schema/company";
import { closings } from "@/db/schema/months";
import { fixAtClose, valueAhead } from "@/lib/finance/general-ledger/editions";
import type { Actor } from "@/lib/kernel/access";
import { month } from "@/lib/kernel/api/fields";
import type { Transaction } from "@/lib/kernel/context";
import { Refusal } from "@/lib/kernel/refusal";
import { recordAudit } from "@/lib/registers/audit/record";
import { digestField } from "@/lib/registers/proposals/digest";
import { readUser } from "@/lib/registers/users/read";
import type { StandingBlocker } from "./blockers";
import { keepClosures } from "./pack-records";
import { placeMonth } from "./read";
import { keepReconciliations } from "./reconciliations";
import { workOutReports } from "./reports";
import { readStanding } from "./standing";

export const closeRequest = z.object({
  month,
  signedAs: z.string().trim().min(1, "must not be empty").max(200).describe("The signer's full name."),
  note: z.string().trim().max(2000).optional().describe("Required with `waive`, to say why."),
  waive: z.array(z.string().max(100)).max(1000).default([]).describe("The `id` of each blocker to accept."),
  digest: digestField.describe(
    "From reading the month. With it, the close is refused if its figures have changed since.",
  ),
});

const MAX_NAMED = 3;

function refuseUnwaived(month: string, blockers: StandingBlocker[], waive: string[]): void {
  const standing = blockers.filter(({ id, waivable }) => !waivable || !waive.includes(id));
  if (standing.length === 0) return;
  const named = standing.slice(0, MAX_NAMED).map(({ text }) => text);
  const more = standing.length > MAX_NAMED ? `; and ${standing.length - MAX_NAMED} more` : "";
  const byKind = standing.some(({ kind, waivable }) => waivable && waive.includes(kind));
  const advice = byKind ? " `waive` takes the id of each blocker, not its kind." : "";
  throw new Refusal(409, `${month} cannot be closed yet. ${named.join("; ")}${more}.${advice}`, { blockers: standing });
}

export async function closeMonth(tx: Transaction, actor: Actor, request: z.infer<typeof closeRequest>): Promise<void> {
  const { month, signedAs, note, waive, digest } = request;
  await tx.db.execute(sql`set local statement_timeout = '10min'`);
  const before = await placeMonth(tx, month);
  const journal = before.status === "open" && !before.closeFirst ? await valueAhead(tx, month) : undefined;
  // Waits for every transaction that is posting, and holds back the next until the month is locked.
  await lockNames(tx.db, ["books"]);
  const { status, closeFirst, period } = await placeMonth(tx, month);
  if (status === "running") throw new Refusal(409, `${month} has not ended in ${period.timeZone}.`);
  if (status !== "open") throw new Refusal(409, `${month} is ${status} already.`);
  if (closeFirst) throw new Refusal(409, `Months close in order. Close ${closeFirst} first.`);

  const standing = await readStanding(tx, period);
  refuseUnwaived(month, standing.blockers, waive);
  if (digest !== undefined && digest !== standing.digest)
    throw new Refusal(409, `The figures of ${month} have changed since you saw them. Look again, and sign those.`);
  const waived = blockerView.array().parse(standing.blockers);
  if (waived.length > 0 && !note)
    throw new Refusal(400, "note: must say why the month is closed in spite of what is waived");

  const { id, email, name } = await readUser(tx, actor.userId);
  const signOff: SignOff = { signedAs, by: { id, email, name }, note: note || null, waived };
  const reports: KeptReports = {
    live: standing.reports,
    test: await workOutReports(tx, { ...period, mode: "test" }),
  };
  const reconciliations = await keepReconciliations(tx, period);
  // Written before the time of the close is taken, so that the pack's audit log ends with it.
  await recordAudit(tx, actor, {
    action: "months.close",
    subject: month,
    reason: note,
    details: { signedAs, waived: waived.map(({ text }) => text) },
  });
  const closedAt = tx.now();
  await keepClosures(tx, period, closedAt);
  await tx.db.insert(closings).values({ month, closedAt, closedBy: id, signOff, reports, reconciliations });
  await tx.db.update(company).set({ closedUntil: period.to });
  await fixAtClose(tx, actor, month, journal);
}
