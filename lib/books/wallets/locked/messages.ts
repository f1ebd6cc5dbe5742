import { z } from "zod";
import { MODES } from "@/db/columns";
import type { Wallet } from "@/db/schema/wallets";
import { formatAmount } from "@/lib/kernel/money/amount";

const wallet = {
  walletId: z.string(),
  reference: z.string(),
  mode: z.enum(MODES),
  currency: z.string(),
  balance: z.string(),
  available: z.string(),
  sequence: z.int().describe("The last entry that the balance includes."),
  revision: z.int().describe("Rises with every message about the wallet."),
};

/** The fields that every message about a wallet has. */
export const aboutWallet = ({ id, reference, mode, currency, balance, held, lastSequence, revision }: Wallet) => ({
  walletId: id,
  reference,
  mode,
  currency,
  balance: formatAmount(balance, currency),
  available: formatAmount(balance - held, currency),
  sequence: lastSequence,
  revision,
});

const key = z.string().describe("The top-up's UUID.");

const message = <Shape extends z.ZodRawShape>(summary: string, shape: Shape) => ({
  summary,
  schema: z.object({ ...shape, ...wallet }),
});

export const WALLET_MESSAGES = {
  "top_up.settled": message("A top-up's money was confirmed and credited.", {
    key,
    paymentId: z.string().nullable(),
    amount: z.string(),
    credited: z
      .string()
      .describe("What is new to the balance: `amount`, or zero if `wallet.credited` announces this money."),
    usage: z
      .object({ count: z.int(), amount: z.string() })
      .describe("Debits and captures since the previous top-up settled."),
    deliveryReceipts: z.object({ delivered: z.int(), failed: z.int() }).describe("Since the previous top-up settled."),
    cursor: z.string().describe("With `order=oldest`, lists the entries that the totals cover, up to `sequence`."),
  }),
  "top_up.declined": message("A top-up ended without a charge.", {
    key,
    paymentId: z.string().nullable(),
    amount: z.string(),
    code: z.string(),
    reason: z.string(),
    paused: z.boolean().describe("Whether the wallet's top-ups are now paused."),
    resumeAt: z.date().nullable().describe("When the pause ends by itself, if it does."),
  }),
  "wallet.credited": message(
    "A payment was credited: one that names the wallet, one that finance placed, or a top-up's late money.",
    {
      amount: z.string(),
      paymentId: z.string(),
      key: key.nullable(),
    },
  ),
  "wallet.taken_back": message("A payment's credit was taken back: it was refunded, disputed, corrected or moved.", {
    amount: z.string(),
    paymentId: z.string(),
    key: key.nullable(),
  }),
  "wallet.low_balance": message("The available balance fell to the floor or below it.", { floor: z.string() }),
  "wallet.grace_started": message("A recurring charge could not be paid, or the end of its grace was moved.", {
    arrears: z.string(),
    graceEndsAt: z.date(),
  }),
  "wallet.suspended": message("The grace period ended unpaid, so debits and holds are refused.", {
    arrears: z.string(),
  }),
  "wallet.resumed": message("The arrears were posted, or more days of grace ended a suspension.", {
    wasSuspended: z.boolean(),
  }),
};

export type WalletMessageType = keyof typeof WALLET_MESSAGES;

/** What a message says besides the fields that all of them have. */
export type WalletMessageData<Type extends WalletMessageType> = Omit<
  z.infer<(typeof WALLET_MESSAGES)[Type]["schema"]>,
  keyof typeof wallet
>;
