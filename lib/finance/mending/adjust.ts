// An adjustment or a write-off takes its account, side, currency and ceiling from the difference that it explains.
import { eq, sql } from "drizzle-orm";
import { z } from "zod";
import { isAnyOf } from "@/db/bulk";
import { toMicros, type Micros } from "@/db/micros";
import { SIDES } from "@/db/schema/decisions";
import { exceptions } from "@/db/schema/exceptions";
import { ACCOUNTS } from "@/db/schema/ledger";
import { gaps } from "@/db/schema/reconciliation";
import { changeInvoices } from "@/lib/books/invoices/settle";
import { byId, currency, mode, positiveAmount } from "@/lib/kernel/api/fields";
import type { Transaction } from "@/lib/kernel/context";
import { magnitudeOf, spellAmount } from "@/lib/kernel/money/amount";
import { wholeAmount } from "@/lib/kernel/money/whole";
import { Refusal } from "@/lib/kernel/refusal";
import { explainedBy, restate, sideFor } from "@/lib/registers/decisions/follow";
import { insertDecisions, newDecision } from "@/lib/registers/decisions/record";
import { summaryOf } from "@/lib/registers/decisions/summary";
import { noEffects, writeEffects } from "@/lib/registers/effects/effects";
import {
  changeExceptions,
  closeExceptions,
  lockOpenException,
  requireEvidence,
} from "@/lib/registers/exceptions/change";
import { repriceExceptions } from "@/lib/registers/exceptions/reprice";
import type { TransferDraft } from "@/lib/registers/ledger/post";
import { showPosting } from "@/lib/registers/ledger/view";
import { proposalKind, type Description, type Word } from "@/lib/registers/proposals/kind";
import { exceptionSubject } from "@/lib/registers/proposals/subjects";
import { lockDifferences, readDifferences, type Difference } from "./differences";

const CHECKED = "If given, the call is refused unless the difference has the same.";

export const adjustmentTerms = z.object({
  kind: z
    .enum(["adjustment", "write_off"])
    .describe("The other side of the transfer: Adjustments or Write-offs. Only missing money can be written off."),
  account: z.enum(ACCOUNTS).optional().describe(CHECKED),
  side: z.enum(SIDES).optional().describe(CHECKED),
  mode: mode.optional().describe(CHECKED),
  currency: currency.optional().describe(CHECKED),
});
type Terms = z.infer<typeof adjustmentTerms> & { amount?: string };

export const amountField = {
  amount: positiveAmount.optional().describe("A part leaves the rest open. If absent, all of the difference."),
};
export const adjustmentInput = byId.extend({ ...adjustmentTerms.shape, ...amountField });

export interface Plan extends Difference {
  kind: Terms["kind"];
  amount: Micros;
}

/** Checks what a person asks for against a locked difference. */
export function planAdjustment(difference: Difference, { kind, amount: asked, ...given }: Terms): Plan {
  const { unexplained, terms, gap } = difference;
  const actual = { ...terms, side: sideFor(unexplained) };
  const ceiling = magnitudeOf(unexplained);
  const spelled = spellAmount(ceiling, terms.currency);
  if (ceiling === 0n) throw new Refusal(409, "There is no difference left to explain.");
  if (gap?.appliedAt) throw new Refusal(409, "The gap's official record was applied, and that mends it.");
  for (const field of ["mode", "currency", "account", "side"] as const)
    if (given[field] !== undefined && given[field] !== actual[field])
      throw new Refusal(422, `${field}: this difference needs ${actual[field]}, not ${given[field]}`);
  if (kind === "write_off" && actual.side === "debit")
    throw new Refusal(422, `kind: there is ${spelled} more than the books show, so nothing to write off. Adjust it`);
  const amount = asked === undefined || toMicros(asked) === ceiling ? ceiling : wholeAmount(asked, terms.currency);
  if (amount > ceiling) throw new Refusal(422, `amount: the difference is ${spelled}`);
  return { ...difference, kind, amount };
}

export function describePlan({ kind, amount, unexplained, terms, exception, invoice, gap }: Plan): Description {
  const names = { amount: spellAmount(amount, terms.currency), invoice: invoice?.reference, payment: gap?.externalId };
  const summary = summaryOf({ kind, account: terms.account, side: sideFor(unexplained) }, names);
  const rest = magnitudeOf(unexplained) - amount;
  return {
    summary: terms.mode === "test" ? `${summary} (test money)` : summary,
    details: [
      ...(exception ? [{ label: "The difference", value: exception.cause }] : []),
      ...(rest > 0n ? [{ label: "What stays open", value: spellAmount(rest, terms.currency) }] : []),
    ],
    links: [
      exception && `/exceptions/${exception.id}`,
      invoice && `/invoices/${invoice.id}`,
      gap && `/gaps/${gap.id}`,
    ].filter((link) => link !== undefined),
    subjects: [exception && exceptionSubject(exception.id), invoice && `invoice:${invoice.id}`].filter(
      (subject) => subject !== undefined,
    ),
  };
}

function decide({ kind, amount, unexplained, terms, exception }: Plan, word: Word, now: Date) {
  const about = { exceptionId: exception?.id ?? null, exceptionKind: exception?.kind ?? null };
  const decision = newDecision(
    word,
    { ...terms, ...about, kind, amount, side: sideFor(unexplained), follows: true },
    now,
  );
  decision.transferKey = `proposal:${word.proposalId}:${decision.id}`;
  const transfer = restate(decision, amount, word.reason, now);
  return { decision, transfer, rest: unexplained - explainedBy(decision) };
}

/**
 * Records that contradict each other about a payment itself each have a gap for the same money, and only one can be
 * right. Refunds, disputes and fees are shared out among gaps, but a payment that the provider lacks includes them all.
 */
async function refuseRivals(tx: Transaction, plans: Plan[]): Promise<void> {
  const ids = plans.flatMap(({ gap }) => gap?.id ?? []);
  if (ids.length === 0) return;
  const [rival] = await tx.db.execute<{ externalId: string }>(sql`
    select gaps.external_id as "externalId" from gaps
    join gaps other on (other.external_id, other.source_id) = (gaps.external_id, gaps.source_id) and other.id <> gaps.id
    join decisions own on own.exception_id = gaps.exception_id and own.follows and own.standing > 0
    join decisions rival on rival.exception_id = other.exception_id and rival.follows and rival.standing > 0
    where ${isAnyOf(gaps.id, ids)} and 'listed_twice' not in (gaps.kind, other.kind)
      and ('missing_at_provider' in (gaps.kind, other.kind) or ('capture_unlisted' not in (gaps.kind, other.kind)
        and to_jsonb(own.parts) ? 'payment' and to_jsonb(rival.parts) ? 'payment'))
    limit 1`);
  if (rival)
    throw new Refusal(
      409,
      `Two gaps of ${rival.externalId} are about the same money, so only one can be adjusted. Accept this one, or reverse the other's adjustment.`,
    );
}

/** The plans are of one kind, and each is about a difference of its own. */
export async function postAdjustments(tx: Transaction, plans: Plan[], word: Word): Promise<TransferDraft[]> {
  await requireEvidence(tx, word);
  const made = plans.map((plan) => ({ ...plan, ...decide(plan, word, tx.now()) }));
  await insertDecisions(
    tx,
    made.map(({ decision }) => decision),
  );
  await refuseRivals(tx, plans);

  const inFull = made.flatMap(({ exception, rest }) => (exception && rest === 0n ? exception.id : []));
  const resolution = plans[0]?.kind === "write_off" ? "written_off" : "adjusted";
  await closeExceptions(tx, isAnyOf(exceptions.id, inFull), { ...word, resolution });
  for (const { exception, rest, amount, terms } of made) {
    if (!exception || rest === 0n) continue;
    const [explained, open] = [amount, magnitudeOf(rest)].map((value) => spellAmount(value, terms.currency));
    const note = `${explained} is explained, and ${open} stays open: ${word.reason}`;
    const { userId, evidence, fileId, proposalId } = word;
    const event = { type: "adjusted" as const, note, userId, evidence, fileId, proposalId };
    await changeExceptions(tx, eq(exceptions.id, exception.id), { amount: magnitudeOf(rest) }, event);
  }

  const effects = { ...noEffects(), transfers: made.map(({ transfer }) => transfer) };
  const rests = made.flatMap(({ exception, invoice, rest }) =>
    exception && !invoice ? [[exception.id, rest] as const] : [],
  );
  await repriceExceptions(tx, new Map(rests), effects);
  await writeEffects(tx, effects);
  const adjusted = made.flatMap(({ invoice }) => invoice ?? []);
  await changeInvoices(tx, adjusted);
  return effects.transfers;
}

async function planOne(tx: Transaction, input: z.infer<typeof adjustmentInput>): Promise<Plan> {
  await lockDifferences(tx, [input.id]);
  await lockOpenException(tx, input.id);
  const difference = (await readDifferences(tx, [input.id])).get(input.id);
  if (!difference)
    throw new Refusal(
      422,
      "This exception is about no difference in the books, so there is nothing to adjust or write off. Mend its cause, or close it with evidence.",
    );
  return planAdjustment(difference, input);
}

export const adjustmentProposal = proposalKind({
  name: "exception_adjustment",
  schema: adjustmentInput,
  describe: async (tx, input) => describePlan(await planOne(tx, input)),
  carryOut: async (tx, input, word) => (await postAdjustments(tx, [await planOne(tx, input)], word)).map(showPosting),
});
