// Debits and holds share commits: those that arrive together are carried out in turn under one lock and written as a set.
import { isAnyOf } from "@/db/bulk";
import { lockedRows } from "@/db/locks";
import { pipelined } from "@/db/pipelined";
import { holds, wallets, type Entry, type Hold } from "@/db/schema/wallets";
import type { Actor } from "@/lib/kernel/access";
import {
  perProcess,
  transaction,
  withPreparedPlans,
  withReservedPool,
  type Context,
  type Transaction,
} from "@/lib/kernel/context";
import { groupCommit } from "@/lib/kernel/group-commit";
import { found, Refusal } from "@/lib/kernel/refusal";
import { noEffects } from "@/lib/registers/effects/effects";
import { earlierEntry, isAnyInWallet, nameIn, readUsedKeys, type InWallet, type Keyed, type UsedKeys } from "./keys";
import { lockWallets, type LockedWallet } from "./locked/locked-wallet";
import { auditEntries, checkMaySpend } from "./persons";
import { saveWithEffects } from "./save";
import { closeHold, debit, reserve, type Closing, type Usage } from "./spend";

/** A command without an actor comes from a duty. */
export type Command = { walletId: string; actor?: Actor } & (
  | { kind: "debit"; debits: Usage[] }
  | { kind: "hold"; usage: Usage; lifeMs: number }
  | { kind: "close"; hold: { id: string } | { usageReference: string }; closing: Closing }
);

export interface Outcome {
  currency: string;
  /**
   * The entries made: one for each debit, and one for any other command. A repeated request gets the entry that it made
   * the first time.
   */
  entries: Entry[];
}

const MAX_BATCH_ENTRIES = 2000;
const MAX_QUEUED_ENTRIES = 50_000;

function keysOf(command: Command): Keyed[] {
  if (command.kind === "debit") return command.debits.map(({ key }) => key);
  const { key } = command.kind === "hold" ? command.usage : command.closing;
  return key ? [key] : [];
}

/** Holds by id, and by wallet and usage reference. */
type KnownHolds = Map<string, Hold>;

function remember(known: KnownHolds, hold: Hold): void {
  known.set(hold.id, hold);
  if (hold.usageReference !== null) known.set(nameIn(hold.walletId, hold.usageReference), hold);
}

async function readHolds(tx: Transaction, commands: Command[]): Promise<KnownHolds> {
  const ids: string[] = [];
  const references: InWallet[] = [];
  for (const command of commands) {
    if (command.kind === "debit") continue;
    const named = command.kind === "hold" ? command.usage : command.hold;
    if ("id" in named) ids.push(named.id);
    else if (named.usageReference !== undefined) references.push([command.walletId, named.usageReference]);
  }
  const known: KnownHolds = new Map();
  const conditions = [
    ids.length > 0 && isAnyOf(holds.id, ids),
    references.length > 0 && isAnyInWallet(holds.walletId, holds.usageReference, references),
  ];
  // One query each: joined by `or`, they could use neither index.
  for (const condition of conditions)
    for (const hold of condition ? await tx.db.select().from(holds).where(condition) : []) remember(known, hold);
  return known;
}

function makeEntries(
  locked: LockedWallet,
  command: Command,
  known: KnownHolds,
  isNew: (usage: Usage) => boolean,
): Entry[] {
  const { walletId, actor } = command;
  if (actor && (command.kind !== "close" || command.closing.status === "captured")) checkMaySpend(actor, locked.wallet);
  if (command.kind === "debit") return debit(locked, command.debits.filter(isNew));
  if (command.kind === "close") {
    const { hold, closing } = command;
    const name = "id" in hold ? hold.id : nameIn(walletId, hold.usageReference);
    return [closeHold(locked, found(known.get(name), "hold"), closing)];
  }
  const { usageReference } = command.usage;
  if (usageReference !== undefined && known.has(nameIn(walletId, usageReference)))
    throw new Refusal(409, `Another hold of this wallet has the usage reference ${usageReference}.`, {
      code: "reference_reused",
    });
  const { entry, hold } = reserve(locked, command.usage, command.lifeMs);
  remember(known, hold);
  return [entry];
}

function carryOut(locked: LockedWallet, command: Command, used: UsedKeys, known: KnownHolds): Entry[] {
  const earlier = (key: Keyed) => earlierEntry(used, command.walletId, key);
  const keys = keysOf(command);
  if (keys.length === 0 || !keys.every(earlier)) {
    const made = makeEntries(locked, command, known, ({ key }) => !earlier(key));
    if (keys.length === 0) return made;
    for (const entry of made) used.set(nameIn(entry.walletId, entry.idempotencyKey), entry);
  }
  return keys.flatMap((key) => earlier(key) ?? []);
}

function write(ctx: Context, commands: Command[], lockWaitMs: number): Promise<(Outcome | Refusal)[]> {
  const walletIds = commands.map(({ walletId }) => walletId);
  const keys = commands.flatMap((command) =>
    keysOf(command).map((key): InWallet => [command.walletId, key.idempotencyKey]),
  );
  return transaction(
    withPreparedPlans(ctx, keys.length),
    async (tx) => {
      const effects = noEffects();
      const [allLocked, used] = await pipelined([lockWallets(tx, walletIds, effects), readUsedKeys(tx, keys)]);
      const known = await readHolds(tx, commands);
      const outcomes = commands.map((command) => {
        try {
          const locked = found(allLocked.get(command.walletId), "wallet");
          return { currency: locked.wallet.currency, entries: carryOut(locked, command, used, known) };
        } catch (error) {
          if (error instanceof Refusal) return error;
          throw error;
        }
      });
      await auditEntries(
        tx,
        commands.flatMap(({ actor }) => actor ?? []),
        allLocked.values(),
      );
      await saveWithEffects(tx, [...allLocked.values()], effects);
      return outcomes;
    },
    { lockWaitMs },
  );
}

const queue = perProcess((ctx) =>
  groupCommit<Command, Outcome>({
    maxItems: MAX_BATCH_ENTRIES,
    weigh: (command) => (command.kind === "debit" ? command.debits.length : 1),
    maxBatchWeight: MAX_BATCH_ENTRIES,
    maxQueueWeight: MAX_QUEUED_ENTRIES,
    write: (commands, lockWaitMs) => write(ctx, commands, lockWaitMs),
    async findLocked(commands) {
      const ids = commands.map(({ walletId }) => walletId);
      const locked = await lockedRows(withReservedPool(ctx).db, wallets, isAnyOf(wallets.id, ids));
      return ({ walletId }) => locked.has(walletId);
    },
  }),
);

/** Answers once the command is committed. It takes a connection of its own, so never call it in a transaction. */
export const submitCommand = (ctx: Context, command: Command): Promise<Outcome> => queue(ctx)(command);
