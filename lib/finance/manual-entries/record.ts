// What moves a provider's balance without the provider saying so, and is booked on a person's word.
import { and, between, eq } from "drizzle-orm";
import { z } from "zod";
import type { PayoutNews } from "@/db/formats/payouts";
import { lockNames } from "@/db/locks";
import { toMicros } from "@/db/micros";
import { transfers } from "@/db/schema/ledger";
import { movements } from "@/db/schema/movements";
import { BY_A_PERSON, lockMovements } from "@/lib/books/movements/load";
import { SAME_MOVEMENT_MS } from "@/lib/books/movements/twins";
import { notePayouts } from "@/lib/books/payouts/note";
import { amount, currency, day, sourceSlug } from "@/lib/kernel/api/fields";
import { startOfDay } from "@/lib/kernel/calendar/days";
import { readCompany } from "@/lib/kernel/company/read";
import type { Context, Transaction } from "@/lib/kernel/context";
import { later } from "@/lib/kernel/durations";
import { spellAmount } from "@/lib/kernel/money/amount";
import { Refusal } from "@/lib/kernel/refusal";
import { isBank } from "@/lib/providers/bank/bank";
import { providerOf } from "@/lib/providers/registry";
import { noEffects, writeEffects } from "@/lib/registers/effects/effects";
import { postTransfers, type TransferDraft } from "@/lib/registers/ledger/post";
import { postingView, showTransfer } from "@/lib/registers/ledger/view";
import { proposalKind } from "@/lib/registers/proposals/kind";
import { findSource } from "@/lib/registers/sources/find";

const TITLES = { payout: "a payout", fee: "an account fee", opening_balance: "an opening balance" };

export const recordedMovement = z.object({
  source: sourceSlug,
  kind: z.enum(["payout", "fee", "opening_balance"]).default("payout"),
  amount: amount
    .refine((text) => toMicros(text) !== 0n, "must not be zero")
    .describe("Negative undoes an earlier entry, or records a payout that came back."),
  currency,
  day: day.describe("When it left the provider's balance, in the company's time zone."),
  reference: z.string().trim().min(1, "must not be empty").max(140).describe("Such as the bank's. Each is taken once."),
});
type Movement = z.infer<typeof recordedMovement>;

const keyOf = (sourceId: number, { kind, currency, reference }: Movement): string =>
  `recorded:${sourceId}:${kind}:${currency}:${reference.toLowerCase()}`;

async function draftOf(ctx: Context, movement: Movement): Promise<TransferDraft> {
  const { kind, currency, reference } = movement;
  const source = await findSource(ctx, movement.source);
  if (isBank(source)) throw new Refusal(422, "source: its money is at the bank, so it has no balance of its own");
  if (kind !== "opening_balance" && providerOf(source).reportsMovements)
    throw new Refusal(422, `source: ${source.name} reports its own payouts and fees. Reconcile it to book them`);
  const effectiveAt = startOfDay(movement.day, (await readCompany(ctx)).timeZone);
  if (effectiveAt > ctx.now()) throw new Refusal(400, "day: must not lie in the future");
  return {
    key: keyOf(source.id, movement),
    kind,
    currency,
    effectiveAt,
    amount: toMicros(movement.amount),
    mode: source.mode,
    sourceId: source.id,
    memo: reference,
    ...(kind === "opening_balance" && { accounts: ["provider_balance", "opening_balances"] }),
  };
}

/** Notes it among the source's movements, where a statement's row will find it and not book it again. */
async function noteMovement(
  tx: Transaction,
  { source, kind, reference }: Movement,
  draft: TransferDraft,
): Promise<void> {
  if (kind === "opening_balance") return;
  const { currency, amount, effectiveAt: at } = draft;
  const found = await findSource(tx, source);
  const sourceId = found.id;
  await lockMovements(tx, [sourceId]);
  const isAlike = and(
    eq(movements.sourceId, sourceId),
    eq(movements.kind, kind),
    eq(movements.currency, currency),
    eq(movements.amount, amount),
    between(movements.at, later(at, -SAME_MOVEMENT_MS), later(at, SAME_MOVEMENT_MS)),
    eq(movements.listed, true),
  );
  const [stated] = await tx.db.select().from(movements).where(isAlike).limit(1);
  if (stated)
    throw new Refusal(
      409,
      `amount: a statement lists ${TITLES[kind]} of this amount at about that time (${stated.externalId}), which is booked. If this is a different one, reconcile the statement that lists it`,
    );
  const externalId = `recorded:${kind}:${currency}:${reference.toLowerCase()}`;
  const row = { externalId, sourceId, kind, currency, amount, at, asOf: tx.now(), revision: 0, listed: false };
  const [booked] = await tx.db
    .insert(movements)
    .values({ ...row, way: BY_A_PERSON })
    .returning();
  if (!booked || kind !== "payout") return;
  const payout: PayoutNews =
    amount < 0n ? { returned: true, status: "canceled" } : { id: reference, bankReference: reference };
  const effects = noEffects();
  await notePayouts(tx, found, [{ booked, stated: { payout } }], effects);
  await writeEffects(tx, effects);
}

export const recordProposal = proposalKind({
  name: "record_movement",
  schema: recordedMovement,
  async describe(ctx, movement) {
    const { id, name, mode } = await findSource(ctx, movement.source);
    const sum = spellAmount(toMicros(movement.amount), movement.currency);
    return {
      summary: `Record ${TITLES[movement.kind]} of ${sum} for ${name}${mode === "test" ? " (test)" : ""} on ${movement.day}`,
      details: [{ label: "Reference", value: movement.reference }],
      links: [`/ledger/journal?mode=${mode}&source=${movement.source}&kind=${movement.kind}`],
      subjects: [keyOf(id, movement)],
    };
  },
  async carryOut(tx, movement, { proposalId }) {
    const draft = await draftOf(tx, movement);
    const booked = () => tx.db.select().from(transfers).where(eq(transfers.key, draft.key));
    await lockNames(tx.db, [draft.key]);
    if ((await booked()).length > 0)
      throw new Refusal(409, `reference: ${TITLES[movement.kind]} with this reference is booked already`);
    await noteMovement(tx, movement, draft);
    await postTransfers(tx, [{ ...draft, id: proposalId }]);
    // Read back, since a closed month moves the day on which it takes effect.
    return (await booked()).map((transfer) => postingView.parse(showTransfer(transfer)));
  },
});
