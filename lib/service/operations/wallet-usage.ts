// These share commits, so none is an `action`. Each entry records who made it; see also `auditEntries`.
import { z } from "zod";
import { getHold, holdFilter, holdView, listHolds } from "@/lib/books/wallets/holds";
import { debitInput, idempotencyKey, keyField, keyOf, name, usageFields } from "@/lib/books/wallets/inputs";
import { debitInBatch, debitWallet, placeHold, settleHold, takeDeliveryReceipt } from "@/lib/books/wallets/usage";
import { entryView } from "@/lib/books/wallets/view";
import { byId, id, positiveAmount } from "@/lib/kernel/api/fields";
import { pageOf } from "@/lib/kernel/api/paging";
import { operation } from "./operation";

const MAX_BATCH = 1000;
const DAY_SECONDS = 86_400;

const KEYED =
  "Needs the header `Idempotency-Key`. A repeat gets the first answer; the same key with another body gets 409.";
const REFUSALS =
  "402 means that nothing was taken; `data.code` is `insufficient_funds`, `suspended` or `spending_limit`. A live wallet needs the role app or admin.";

const write = (path: `/${string}`, summary: string, description: string) =>
  operation("app_write", { method: "POST", path, summary, description });

export const usageOperations = {
  debit: write("/wallets/{id}/debits", "Debit a wallet", `${KEYED} ${REFUSALS}`)
    .input(debitInput)
    .output(entryView)
    .handler(({ context: { ctx, actor, headers }, input }) =>
      debitWallet(ctx, actor, input.id, { ...input, idempotencyKey: keyOf(headers, input) }),
    ),

  debitBatch: write(
    "/wallets/{id}/debits/batch",
    "Make several debits, all or none",
    `Each has its own key. ${REFUSALS}`,
  )
    .input(
      z.object({
        id,
        debits: z
          .array(z.object({ idempotencyKey, ...usageFields }))
          .min(1)
          .max(MAX_BATCH),
      }),
    )
    .output(z.object({ data: z.array(entryView) }))
    .handler(async ({ context: { ctx, actor }, input }) => ({
      data: await debitInBatch(ctx, actor, input.id, input.debits),
    })),

  deliveryReceipt: write(
    "/wallets/{id}/delivery-receipts",
    "Settle a hold by its usage reference",
    "Delivered captures and failed releases. It needs no key: a repeat counts once, and one that says otherwise gets 409.",
  )
    .input(
      z.object({
        id,
        usageReference: name,
        status: z.enum(["delivered", "failed"]),
        amount: positiveAmount.optional(),
      }),
    )
    .output(entryView)
    .handler(({ context: { ctx, actor }, input }) => takeDeliveryReceipt(ctx, actor, input.id, input)),
};

const closingFields = { reason: usageFields.reason.describe("The hold's own if absent."), ...keyField };

export const holdOperations = {
  create: write("/wallets/{id}/holds", "Reserve money", `The answer's \`id\` is the hold's. ${KEYED} ${REFUSALS}`)
    .input(
      debitInput.extend({
        expiresInSeconds: z
          .int()
          .min(1)
          .max(90 * DAY_SECONDS)
          .default(3 * DAY_SECONDS),
      }),
    )
    .output(entryView)
    .handler(({ context: { ctx, actor, headers }, input }) =>
      placeHold(ctx, actor, input.id, { ...input, idempotencyKey: keyOf(headers, input) }),
    ),

  capture: write("/holds/{id}/capture", "Capture a hold, or a part of it, and free the rest", KEYED)
    // Strict, since an amount that was misspelt or sent as a form would otherwise capture all.
    .input(
      z.strictObject({
        id,
        amount: positiveAmount.optional().describe("All of it if absent."),
        currency: usageFields.currency,
        ...closingFields,
      }),
    )
    .output(entryView)
    .handler(({ context: { ctx, actor, headers }, input }) =>
      settleHold(ctx, actor, "captured", { ...input, idempotencyKey: keyOf(headers, input) }),
    ),

  release: write("/holds/{id}/release", "Release a hold", KEYED)
    .input(z.object({ id, ...closingFields }))
    .output(entryView)
    .handler(({ context: { ctx, actor, headers }, input }) =>
      settleHold(ctx, actor, "released", { ...input, idempotencyKey: keyOf(headers, input) }),
    ),

  get: operation("app_read", { method: "GET", path: "/holds/{id}", summary: "Read a hold" })
    .input(byId)
    .output(holdView)
    .handler(({ context, input }) => getHold(context.ctx, input.id)),

  list: operation("app_read", { method: "GET", path: "/wallets/{id}/holds", summary: "List a wallet's holds" })
    .input(holdFilter)
    .output(pageOf(holdView))
    .handler(({ context, input }) => listHolds(context.ctx, input)),
};
