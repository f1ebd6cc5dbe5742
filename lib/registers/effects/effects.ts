import { pipelined } from "@/db/pipelined";
import type { Transaction } from "@/lib/kernel/context";
import { healExceptions, raiseExceptions, type ExceptionDraft, type Healing } from "@/lib/registers/exceptions/raise";
import { postTransfers, type TransferDraft } from "@/lib/registers/ledger/post";
import { enqueueMessages, type MessageDraft, type Original } from "@/lib/registers/outbox/enqueue";

/** What a business change causes besides its own rows. It is gathered in memory and written in the same commit. */
export interface Effects {
  transfers: TransferDraft[];
  messages: MessageDraft[];
  originals: Original[];
  raised: ExceptionDraft[];
  healed: Healing[];
}

export const noEffects = (): Effects => ({ transfers: [], messages: [], originals: [], raised: [], healed: [] });

export async function writeEffects(tx: Transaction, effects: Effects): Promise<void> {
  await pipelined([postTransfers(tx, effects.transfers), enqueueMessages(tx, effects.messages, effects.originals)]);
  await healExceptions(tx, effects.healed);
  await raiseExceptions(tx, effects.raised);
}
