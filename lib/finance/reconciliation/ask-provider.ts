import { once } from "node:events";
import { z } from "zod";
import { submitRecords } from "@/lib/intake/inbox/submit";
import type { Actor } from "@/lib/kernel/access";
import { transaction, type Context } from "@/lib/kernel/context";
import { SECOND_MS } from "@/lib/kernel/durations";
import { Refusal } from "@/lib/kernel/refusal";
import { ApiFailure } from "@/lib/providers/contract/records";
import { providerOf } from "@/lib/providers/registry";
import { recordAudit } from "@/lib/registers/audit/record";
import { apiAccessOf } from "@/lib/registers/sources/api-access";
import { findSource } from "@/lib/registers/sources/find";

const DEADLINE_SECONDS = 20;

export const lookupView = z.object({
  outcome: z
    .enum(["fetched", "unchanged", "unknown"])
    .describe("`unchanged`: this very record was fetched before. `unknown`: the provider has no such payment."),
  notificationId: z.string().nullable().describe("The record, in the inbox. Its state says what it changed."),
});

/** Fetches one payment's record now, and puts it at the head of the inbox, where it meets the rules of all news. */
export async function askProvider(
  ctx: Context,
  actor: Actor,
  slug: string,
  externalId: string,
): Promise<z.infer<typeof lookupView>> {
  const source = await findSource(ctx, slug);
  const { records, title } = providerOf(source);
  if (!records) throw new Refusal(409, `Quittance cannot ask ${title} for a payment. Upload a statement instead.`);
  const deadline = AbortSignal.timeout(DEADLINE_SECONDS * SECOND_MS);
  const access = apiAccessOf(ctx, source, deadline);
  if (!access) throw new Refusal(409, `${source.name} has no API key. An admin can add one in the source's settings.`);

  const tooLate = once(deadline, "abort").then(() => Promise.reject(deadline.reason as Error));
  const record = await Promise.race([records.findPayment(access, externalId), tooLate]).catch((error: unknown) => {
    if (deadline.aborted) throw new Refusal(502, `${title} did not answer within ${DEADLINE_SECONDS} seconds.`);
    throw error instanceof ApiFailure ? new Refusal(502, error.message) : error;
  });
  return transaction(ctx, async (tx) => {
    const [stored] = record ? await submitRecords(tx, source, "lookup", [record]) : [];
    const outcome = !stored ? "unknown" : stored.receipt === "first" ? "fetched" : "unchanged";
    await recordAudit(tx, actor, { action: "payments.ask", subject: slug, details: { externalId, outcome } });
    return { outcome, notificationId: stored?.notificationId ?? null };
  });
}
