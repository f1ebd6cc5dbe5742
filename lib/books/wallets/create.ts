import { sql } from "drizzle-orm";
import { insertMany } from "@/db/bulk";
import { toMicros } from "@/db/micros";
import { wallets, type Wallet } from "@/db/schema/wallets";
import type { Actor } from "@/lib/kernel/access";
import type { Transaction } from "@/lib/kernel/context";
import { wake } from "@/lib/kernel/duty";
import { newId } from "@/lib/kernel/ids";
import { Refusal } from "@/lib/kernel/refusal";
import type { NewWallet } from "./inputs";
import { applySettings, sourceFinder } from "./settings";

/** The duty that credits a new wallet with the payments that came before it. */
export const WAITING_PAYMENTS_DUTY = "wallet payments";

const DEFAULT_USD_FLOOR = toMicros("20");
const DEFAULT_GRACE_DAYS = 7;

const emptyWallet = ({ reference, currency, mode }: NewWallet, now: Date, imported: boolean): Wallet => ({
  id: newId(now),
  reference,
  currency,
  mode,
  imported,
  createdAt: now,
  lastEntryAt: now,
  revision: 0,
  balance: 0n,
  held: 0n,
  lastSequence: 0,
  attention: 0,
  floor: currency === "USD" ? DEFAULT_USD_FLOOR : null,
  target: null,
  dailyCap: null,
  monthlyCap: null,
  topUpsOn: false,
  sourceId: null,
  simulated: false,
  customer: null,
  paymentMethod: null,
  openTopUpKey: null,
  pausedBecause: null,
  resumeAt: null,
  declinesInARow: 0,
  spendingLimit: null,
  spent: 0n,
  spentIn: null,
  upcoming: 0n,
  arrears: 0n,
  chargesCheckAt: null,
  graceDays: DEFAULT_GRACE_DAYS,
  graceEndsAt: null,
  suspendedAt: null,
  totalsAfter: 0,
  usageCount: 0,
  usageAmount: 0n,
  deliveredCount: 0,
  failedCount: 0,
});

/** Names the wallet in a refusal, where a request holds many. */
export function aboutWallet(reference: string, error: unknown): unknown {
  return error instanceof Refusal ? new Refusal(error.status, `Wallet ${reference}: ${error.message}`) : error;
}

/** Makes all the wallets or none, and gives them in order. Imported ones have their top-ups off. */
export async function createWallets(
  tx: Transaction,
  actor: Pick<Actor, "userId">,
  inputs: NewWallet[],
  { imported = false } = {},
): Promise<Wallet[]> {
  const findSource = sourceFinder(tx, actor);
  const made: Wallet[] = [];
  for (const input of inputs) {
    const wallet = emptyWallet(input, tx.now(), imported);
    await applySettings(wallet, input, findSource).catch((error: unknown) => {
      throw imported ? aboutWallet(input.reference, error) : error;
    });
    if (imported) wallet.topUpsOn = false;
    made.push(wallet);
  }
  const rows = made.map((wallet) => ({ ...wallet, attention: undefined }));
  const stored = new Set(
    (await insertMany(tx.db, wallets, rows, sql`on conflict do nothing returning id`)).map(({ id }) => id),
  );
  const taken = made.find(({ id }) => !stored.has(id));
  if (taken) throw new Refusal(409, `reference: there is a ${taken.mode} wallet named ${taken.reference} already`);
  wake(tx, WAITING_PAYMENTS_DUTY);
  return made;
}
