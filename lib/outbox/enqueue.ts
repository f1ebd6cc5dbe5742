import type { Mode } from "@/db/columns";
import type { Context } from "@/lib/context";

export interface MessageDraft {
  type: string;
  mode: Mode;
  sourceId?: number | null;
  /** Messages about one subject leave in order. Its id: a payment's, an invoice's, a wallet's, a notification's. */
  subjectId: string;
  /** Rises with each message about the subject; with it, it makes the message's id. */
  revision: number;
  /** Called only if some endpoint wants the message. */
  data(): object;
}

/** A provider's own notification, offered once, when it is first processed. */
export interface Original {
  id: string;
  source: { id: number; slug: string; provider: string; mode: Mode };
  externalId: string;
  type: string;
  paymentId: string | null;
  body: Buffer;
}

export async function enqueueMessages(_tx: Context, _drafts: MessageDraft[], _originals: Original[]): Promise<void> {}
