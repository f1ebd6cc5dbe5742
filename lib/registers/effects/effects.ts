import { pipelined } from "@/db/pipelined";
import type { Transaction } from "@/lib/kernel/context";
import { saveDecisions, type DecisionChange } from "@/lib/registers/decisions/record";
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
  decisions: DecisionChange[];
}

export const noEffects = (): Effects => ({
  transfers: [],
  messages: [],
  originals: [],
  raised: [],
  healed: [],
  decisions: [],
});

export async function writeEffects(tx: Transaction, effects: Effects): Promise<void> {
  await pipelined([postTransfers(tx, effects.transfers), enqueueMessages(tx, effects.messages, effects.originals)]);
  await saveDecisions(tx, effects.decisions);
  await healExceptions(tx, effects.healed);
  await raiseExceptions(tx, effects.raised);
}
