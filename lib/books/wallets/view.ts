import { z } from "zod";
import { MODES } from "@/db/columns";
import type { Micros } from "@/db/micros";
import { ENTRY_KINDS, PAUSE_CAUSES, WALLET_STATES, type Entry, type Wallet } from "@/db/schema/wallets";
import { formatAmount } from "@/lib/kernel/money/amount";
import { availableOf } from "./locked/locked-wallet";
import { spentThisMonth } from "./spend";
import { capsOf } from "./top-ups/caps";

export const walletView = z.object({
  id: z.string(),
  reference: z.string(),
  mode: z.enum(MODES),
  currency: z.string(),
  state: z.enum(WALLET_STATES),
  balance: z.string(),
  held: z.string(),
  available: z.string(),
  sequence: z.int().describe("Its last entry."),
  floor: z.string().nullable(),
  spendingLimit: z.string().nullable(),
  spentThisMonth: z.string(),
  arrears: z.string().describe("Recurring charges that are due and unpaid."),
  upcoming: z.string().describe("The arrears, and the recurring charges of the next three days."),
  graceDays: z.int(),
  graceEndsAt: z.date().nullable(),
  suspendedAt: z.date().nullable(),
  topUp: z
    .object({
      enabled: z.boolean(),
      source: z.string(),
      simulated: z.boolean(),
      customer: z.string(),
      paymentMethod: z.string(),
      floor: z.string(),
      target: z.string(),
      dailyCap: z.string(),
      monthlyCap: z.string(),
      ownCaps: z.object({ daily: z.boolean(), monthly: z.boolean() }).describe("False where a cap follows the target."),
      openKey: z.string().nullable().describe("The top-up that is open."),
      pausedBecause: z.enum(PAUSE_CAUSES).nullable(),
      resumeAt: z.date().nullable(),
    })
    .nullable(),
  createdAt: z.date(),
});

export function showWallet(wallet: Wallet, sourceSlug: string | null, today: string): z.infer<typeof walletView> {
  const { id, reference, mode, currency, graceDays, graceEndsAt, suspendedAt, createdAt, floor, spendingLimit } =
    wallet;
  const show = (amount: Micros | null) => formatAmount(amount ?? 0n, currency);
  const caps = capsOf(wallet);
  return {
    id,
    reference,
    mode,
    currency,
    graceDays,
    graceEndsAt,
    suspendedAt,
    createdAt,
    state: WALLET_STATES[wallet.attention] ?? "ok",
    balance: show(wallet.balance),
    held: show(wallet.held),
    available: show(availableOf(wallet)),
    sequence: wallet.lastSequence,
    floor: floor === null ? null : show(floor),
    spendingLimit: spendingLimit === null ? null : show(spendingLimit),
    spentThisMonth: show(spentThisMonth(wallet, today)),
    arrears: show(wallet.arrears),
    upcoming: show(wallet.upcoming),
    topUp:
      sourceSlug === null
        ? null
        : {
            enabled: wallet.topUpsOn,
            source: sourceSlug,
            simulated: wallet.simulated,
            customer: wallet.customer ?? "",
            paymentMethod: wallet.paymentMethod ?? "",
            floor: show(floor),
            target: show(wallet.target),
            dailyCap: show(caps.daily),
            monthlyCap: show(caps.monthly),
            ownCaps: { daily: wallet.dailyCap !== null, monthly: wallet.monthlyCap !== null },
            openKey: wallet.openTopUpKey,
            pausedBecause: wallet.pausedBecause,
            resumeAt: wallet.resumeAt,
          },
  };
}

export const entryView = z.object({
  id: z.string().describe("Also the id of its transfer, or of the hold that it made."),
  walletId: z.string(),
  sequence: z.int().describe("Counts the wallet's entries from 1, without holes."),
  at: z.date(),
  kind: z.enum(ENTRY_KINDS),
  currency: z.string(),
  amount: z.string().describe("What it added to the balance; negative for a debit."),
  heldChange: z.string(),
  balance: z.string().describe("After this entry, as are `held` and `available`."),
  held: z.string(),
  available: z.string(),
  crossedFloor: z.boolean(),
  idempotencyKey: z.string().nullable(),
  reason: z.string().nullable(),
  usageReference: z.string().nullable(),
  holdId: z.string().nullable(),
  topUpKey: z.string().nullable().describe("The top-up that it opened or credits."),
  paymentId: z.string().nullable(),
  userId: z.string().nullable().describe("Who made it, and `apiKeyId` with which key."),
  apiKeyId: z.string().nullable(),
});

export const showEntry = (entry: Entry, currency: string): z.infer<typeof entryView> => ({
  id: entry.id,
  walletId: entry.walletId,
  sequence: entry.sequence,
  at: entry.at,
  kind: entry.kind,
  currency,
  amount: formatAmount(entry.amount, currency),
  heldChange: formatAmount(entry.heldChange, currency),
  balance: formatAmount(entry.balance, currency),
  held: formatAmount(entry.held, currency),
  available: formatAmount(availableOf(entry), currency),
  crossedFloor: entry.crossedFloor,
  idempotencyKey: entry.idempotencyKey,
  reason: entry.reason,
  usageReference: entry.usageReference,
  holdId: entry.holdId,
  topUpKey: entry.topUpKey,
  paymentId: entry.paymentId,
  userId: entry.userId,
  apiKeyId: entry.apiKeyId,
});
