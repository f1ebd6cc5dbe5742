import { z } from "zod";
import { toMicros } from "@/db/micros";
import type { Entry } from "@/db/schema/wallets";
import type { Actor } from "@/lib/kernel/access";
import type { Context, Transaction } from "@/lib/kernel/context";
import { spellAmount } from "@/lib/kernel/money/amount";
import { Refusal } from "@/lib/kernel/refusal";
import { insertDecisions, newDecision } from "@/lib/registers/decisions/record";
import { showPosting } from "@/lib/registers/ledger/view";
import { proposalKind, type Word } from "@/lib/registers/proposals/kind";
import { propose, type Grounds, type ProposalOutcome } from "@/lib/registers/proposals/propose";
import { earlierEntry, keyed, readUsedKeys, type Keyed } from "./keys";
import { addEntry, checkCurrency } from "./locked/locked-wallet";
import { readWallet } from "./read";
import { changeWallet } from "./save";

const creditOrder = z.object({
  walletId: z.string(),
  amount: z.string(),
  reason: z.string(),
  despiteTopUp: z.string().optional(),
  key: z.object({
    idempotencyKey: z.string(),
    fingerprint: z.string(),
    userId: z.string(),
    apiKeyId: z.string().optional(),
  }),
});
type CreditOrder = z.infer<typeof creditOrder>;

const madeUnder = async (tx: Transaction, walletId: string, key: Keyed) =>
  earlierEntry(await readUsedKeys(tx, [[walletId, key.idempotencyKey]]), walletId, key);

/** `word` is a person's, whose credit is a decision. */
const credit = (ctx: Context, { walletId, amount, reason, despiteTopUp, key }: CreditOrder, word?: Word) =>
  changeWallet(ctx, walletId, async (locked, tx) => {
    if (await madeUnder(tx, walletId, key)) throw new Refusal(409, "This credit has been made already.");
    const { mode, currency, openTopUpKey } = locked.wallet;
    if (word && openTopUpKey && openTopUpKey !== despiteTopUp)
      throw new Refusal(
        409,
        `despiteTopUp: top-up ${openTopUpKey} is open, and its money may still come. Wait for it, or name it to credit the wallet as well`,
      );
    const entry = addEntry(locked, { kind: "credit", amount: toMicros(amount), reason, ...key }, { memo: reason });
    const terms = { kind: "grant", mode, currency, walletId, amount: entry.amount, standing: entry.amount } as const;
    // Sharing the id of its entry and transfer lets a verification hold it to the ledger.
    if (word) await insertDecisions(tx, [newDecision(word, { ...terms, id: entry.id }, tx.now())]);
    return locked.effects.transfers;
  });

export const creditProposal = proposalKind({
  name: "wallet_credit",
  schema: creditOrder,
  async describe(ctx, { walletId, amount, despiteTopUp, key }) {
    const { reference, currency, mode } = await readWallet(ctx, walletId);
    return {
      summary: `Credit ${spellAmount(toMicros(amount), currency)} to ${mode === "test" ? "test " : ""}wallet ${reference}`,
      details: despiteTopUp ? [{ label: "On top of the open top-up", value: despiteTopUp }] : [],
      links: [`/wallets/${walletId}`],
      subjects: [`wallet_credit:${walletId}:${key.idempotencyKey}`],
    };
  },
  carryOut: async (tx, order, word) => (await credit(tx, order, word)).map(showPosting),
});

interface Request extends Grounds {
  id: string;
  amount: string;
  currency?: string;
  despiteTopUp?: string;
  idempotencyKey: string;
}

/** An app's credit is made at once. A person's moves money on their word, so it is proposed. */
export async function requestCredit(
  tx: Transaction,
  actor: Actor,
  request: Request,
): Promise<{ entry?: Entry; proposal?: ProposalOutcome }> {
  const { id: walletId, amount, currency, despiteTopUp, idempotencyKey, ...grounds } = request;
  const { reason } = grounds;
  const key = keyed(actor, idempotencyKey, ["credit", toMicros(amount), reason]);
  const earlier = await changeWallet(tx, walletId, (locked) => {
    checkCurrency(locked, { currency });
    return madeUnder(tx, walletId, key);
  });
  if (earlier) return { entry: earlier };

  const order = { walletId, amount, reason, despiteTopUp, key };
  if (actor.role === "app" && grounds.preview) throw new Refusal(422, "preview: is only for a person's credit");
  let proposal: ProposalOutcome | undefined;
  if (actor.role === "app") await credit(tx, order);
  else proposal = await propose(tx, actor, creditProposal, order, grounds);
  return { entry: await madeUnder(tx, walletId, key), proposal };
}
