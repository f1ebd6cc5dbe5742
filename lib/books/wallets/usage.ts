// Debits and holds as callers ask for them. Each answers once it is committed.
import { eq } from "drizzle-orm";
import type { z } from "zod";
import { toMicros } from "@/db/micros";
import { holds } from "@/db/schema/wallets";
import type { Actor } from "@/lib/kernel/access";
import type { Context } from "@/lib/kernel/context";
import { SECOND_MS } from "@/lib/kernel/durations";
import { found, Refusal } from "@/lib/kernel/refusal";
import { submitCommand, type Command } from "./commands";
import type { debitInput } from "./inputs";
import { isKeyReused, keyed } from "./keys";
import type { Usage } from "./spend";
import { showEntry } from "./view";

type UsageInput = Required<Pick<z.infer<typeof debitInput>, "idempotencyKey" | "amount">> &
  Pick<Usage, "currency" | "reason" | "usageReference">;

function usageOf(actor: Actor, kind: "debit" | "hold", input: UsageInput, ...more: string[]): Usage {
  const { currency, reason, usageReference } = input;
  const amount = toMicros(input.amount);
  return {
    key: keyed(actor, input.idempotencyKey, [kind, amount, reason, usageReference, ...more]),
    amount,
    currency,
    reason,
    usageReference,
  };
}

async function submitOne(ctx: Context, command: Command) {
  const { entries, currency } = await submitCommand(ctx, command);
  return showEntry(found(entries[0], "entry"), currency);
}

export const debitWallet = (ctx: Context, actor: Actor, walletId: string, input: UsageInput) =>
  submitOne(ctx, { kind: "debit", actor, walletId, debits: [usageOf(actor, "debit", input)] });

export async function debitInBatch(ctx: Context, actor: Actor, walletId: string, inputs: UsageInput[]) {
  const seen = new Set<string>();
  inputs.forEach(({ idempotencyKey }, index) => {
    if (seen.has(idempotencyKey)) throw new Refusal(422, `debits.${index}.idempotencyKey: is in the batch twice`);
    seen.add(idempotencyKey);
  });
  const debits = inputs.map((input) => usageOf(actor, "debit", input));
  const { entries, currency } = await submitCommand(ctx, { kind: "debit", actor, walletId, debits });
  return entries.map((entry) => showEntry(entry, currency));
}

export const placeHold = (
  ctx: Context,
  actor: Actor,
  walletId: string,
  input: UsageInput & { expiresInSeconds: number },
) =>
  submitOne(ctx, {
    kind: "hold",
    actor,
    walletId,
    usage: usageOf(actor, "hold", input, String(input.expiresInSeconds)),
    lifeMs: input.expiresInSeconds * SECOND_MS,
  });

interface Settlement {
  id: string;
  idempotencyKey: string;
  amount?: string;
  currency?: string;
  reason?: string;
}

const optionalMicros = (text: string | undefined) => (text === undefined ? undefined : toMicros(text));

export async function settleHold(ctx: Context, actor: Actor, status: "captured" | "released", input: Settlement) {
  const { id, currency, reason } = input;
  const [hold] = await ctx.db.select({ walletId: holds.walletId }).from(holds).where(eq(holds.id, id));
  const amount = optionalMicros(input.amount);
  const key = keyed(actor, input.idempotencyKey, [status, id, amount]);
  return submitOne(ctx, {
    kind: "close",
    actor,
    ...found(hold, "hold"),
    hold: { id },
    closing: { status, amount, currency, reason, key },
  });
}

interface DeliveryReceipt {
  usageReference: string;
  status: "delivered" | "failed";
  amount?: string;
}

/** The reference is the key, so a receipt that comes twice counts once, and one that says otherwise is a conflict. */
export async function takeDeliveryReceipt(ctx: Context, actor: Actor, walletId: string, receipt: DeliveryReceipt) {
  const { usageReference } = receipt;
  const status = receipt.status === "delivered" ? "captured" : "released";
  const amount = status === "captured" ? optionalMicros(receipt.amount) : undefined;
  const key = keyed(actor, `delivery-receipt:${usageReference}`, [status, amount]);
  return submitOne(ctx, {
    kind: "close",
    actor,
    walletId,
    hold: { usageReference },
    closing: { status, amount, key, byReceipt: true },
  }).catch((error: unknown) => {
    if (!isKeyReused(error)) throw error;
    throw new Refusal(409, `An earlier receipt for ${usageReference} said otherwise, and it stands.`, {
      code: "receipt_differs",
    });
  });
}
