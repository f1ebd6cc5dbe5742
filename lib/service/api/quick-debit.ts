// The router costs more than a debit does, so the packaged server offers each debit to this first.
import { debitInput, keyOf } from "@/lib/books/wallets/inputs";
import { debitWallet } from "@/lib/books/wallets/usage";
import { may } from "@/lib/kernel/access";
import { refuseUnknownFields } from "@/lib/kernel/api/unknown-fields";
import type { Context } from "@/lib/kernel/context";
import type { Headers } from "@/lib/kernel/http";
import { authenticate } from "@/lib/oversight/auth/authenticate";
import { storableInput, toReply } from "./handlers";

export const DEBIT_PATH = /^\/api\/v1\/wallets\/([\da-f-]{36})\/debits$/;

function readInput(id: string, body: Buffer) {
  try {
    const input = { ...(storableInput(JSON.parse(body.toString())) as object), id };
    refuseUnknownFields(debitInput, input);
    return debitInput.parse(input);
  } catch {
    return undefined;
  }
}

/** Answers as the operation `wallets.debit` does. Undefined, with nothing done, leaves it to the router to say what is wrong. */
export async function quickDebit(
  ctx: Context,
  walletId: string,
  headers: Headers,
  body: Buffer,
): Promise<{ status: number; json: unknown } | undefined> {
  const input = headers["content-type"]?.startsWith("application/json") ? readInput(walletId, body) : undefined;
  if (!input) return undefined;
  try {
    const actor = await authenticate(ctx, headers);
    if (!actor || !may(actor.role, "app_write")) return undefined;
    return {
      status: 200,
      json: await debitWallet(ctx, actor, input.id, { ...input, idempotencyKey: keyOf(headers, input) }),
    };
  } catch (error) {
    const reply = toReply(error, { ctx, headers });
    return { status: reply.status, json: reply };
  }
}
