import { pipelined } from "@/db/pipelined";
import type { Transaction } from "@/lib/kernel/context";
import { misfitKeyOf, saveDecisions, type DecisionChange } from "@/lib/registers/decisions/record";
import { healExceptions, raiseExceptions, type ExceptionDraft, type Healing } from "@/lib/registers/exceptions/raise";
import { postTransfers, type TransferDraft } from "@/lib/registers/ledger/post";
import { enqueueMessages, type MessageDraft, type PastWriter } from "@/lib/registers/outbox/enqueue";
import type { Finding } from "@/lib/registers/outbox/missed";
import type { Original } from "@/lib/registers/outbox/pass-on";

/** What a business change causes besides its own rows. It is gathered in memory and written in the same commit. */
export interface Effects {
  transfers: TransferDraft[];
  messages: MessageDraft[];
  originals: Original[];
  findings: Finding[];
  raised: ExceptionDraft[];
  healed: Healing[];
  decisions: DecisionChange[];
}

export const noEffects = (): Effects => ({
  transfers: [],
  messages: [],
  originals: [],
  findings: [],
  raised: [],
  healed: [],
  decisions: [],
});

export async function writeEffects(tx: Transaction, effects: Effects, writePast?: PastWriter): Promise<void> {
  await pipelined([
    postTransfers(tx, effects.transfers),
    enqueueMessages(tx, effects.messages, effects.originals, effects.findings, writePast),
  ]);
  await saveDecisions(tx, effects.decisions);
  const ended = effects.decisions.filter(({ decision }) => decision.follows && decision.standing === 0n);
  const unquestioned = ended.map(({ decision }) => ({ key: misfitKeyOf(decision.id), because: "It was taken back." }));
  await healExceptions(tx, [...effects.healed, ...unquestioned]);
  await raiseExceptions(tx, effects.raised);
}
