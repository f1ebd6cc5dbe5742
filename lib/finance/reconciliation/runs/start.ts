import { and, eq, inArray, sql } from "drizzle-orm";
import { z } from "zod";
import { reconciliations, type Reconciliation } from "@/db/schema/reconciliation";
import { statementMapping } from "@/lib/finance/statements/mapping";
import { may, type Actor } from "@/lib/kernel/access";
import { instant, sourceSlug } from "@/lib/kernel/api/fields";
import { edge, instantOf } from "@/lib/kernel/calendar/edges";
import { readCompany } from "@/lib/kernel/company/read";
import { transaction, type Context, type Transaction } from "@/lib/kernel/context";
import { wake } from "@/lib/kernel/duty";
import { newId } from "@/lib/kernel/ids";
import { Refusal } from "@/lib/kernel/refusal";
import { isBank } from "@/lib/providers/bank/bank";
import { recordAudit } from "@/lib/registers/audit/record";
import { storeFile } from "@/lib/registers/files/store";
import { findSource } from "@/lib/registers/sources/find";
import { canPull } from "../settings";

export const RUN_DUTIES = { file: "reconcile files", pull: "reconcile pulls" };

export const RUNNING_ANEW = { status: "running", tries: 0, error: null, question: null, finishedAt: null } as const;

function parseJson(value: unknown): unknown {
  try {
    return typeof value === "string" ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}

export const reconciliationRequest = z.object({
  source: sourceSlug,
  from: edge.describe("An instant, or a day, which means its start in the company's time zone."),
  to: edge.describe("Likewise, and excluded. It may lie in the future."),
  mapping: z.preprocess(parseJson, statementMapping).optional().describe("For a file; as JSON in a multipart form."),
});

type Draft = Pick<Reconciliation, "sourceId" | "occasion" | "from" | "to"> &
  Partial<Pick<Reconciliation, "fileId" | "mapping" | "requestedBy">>;

export async function queueRun(tx: Transaction, draft: Draft): Promise<string> {
  const createdAt = tx.now();
  const id = newId(createdAt);
  await tx.db.insert(reconciliations).values({ ...draft, id, createdAt, status: "running" });
  wake(tx, RUN_DUTIES[draft.fileId ? "file" : "pull"]);
  return id;
}

/** Sets a pull that failed or waits running again, and says whether it was one. It is then on the word of `requestedBy`. */
export async function requeueRun(tx: Transaction, run: Reconciliation, requestedBy?: string): Promise<boolean> {
  const disagreement = sql`case when ${reconciliations.confirmedAt} is not null then ${reconciliations.disagreement} end`;
  const again = await tx.db
    .update(reconciliations)
    .set({ ...RUNNING_ANEW, disagreement, requestedBy })
    .where(and(eq(reconciliations.id, run.id), inArray(reconciliations.status, ["failed", "waiting"])))
    .returning({ id: reconciliations.id });
  wake(tx, RUN_DUTIES.pull);
  return again.length > 0;
}

export function requireUploader({ role }: Actor): void {
  if (!may(role, "finance"))
    throw new Refusal(403, `Reconciling against a file needs the finance role; yours is ${role}.`);
}

export function requestRun(ctx: Context, actor: Actor, input: z.infer<typeof reconciliationRequest>, file?: File) {
  return transaction(ctx, async (tx) => {
    const source = await findSource(tx, input.source);
    if (isBank(source))
      throw new Refusal(422, "source: its transfers come from bank statements. Upload those under Bank");
    const { timeZone } = await readCompany(tx);
    const [from, to] = [instantOf(input.from, timeZone), instantOf(input.to, timeZone)];
    if (![from, to].every((at) => instant.safeParse(at).success))
      throw new Refusal(400, "from: the range must lie between 1970 and 9998");
    if (from >= to) throw new Refusal(400, "to: must be later than from");
    if (from > tx.now()) throw new Refusal(400, "from: must not lie in the future");
    if (file) requireUploader(actor);
    if (file?.size === 0) throw new Refusal(400, "file: is empty");
    if (!file && !canPull(source))
      throw new Refusal(
        422,
        `${source.name} has no API key to pull records with. Add one to the source, or upload a file.`,
      );

    const stored = file && (await storeFile(tx, actor.userId, file, file.name));
    const draft = { sourceId: source.id, from, to, fileId: stored?.id, mapping: stored && input.mapping };
    const id = await queueRun(tx, { ...draft, occasion: "requested", requestedBy: actor.userId });
    const details = { source: source.slug, from, to, file: stored?.name };
    await recordAudit(tx, actor, { action: "reconciliations.create", subject: id, details });
    return id;
  });
}
