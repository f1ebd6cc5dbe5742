// Alerts and reports for people. They travel as messages, so they are retried like any other.
import { v5 } from "uuid";
import type { Context, Transaction } from "@/lib/kernel/context";
import { messageId } from "../message-id";
import { sendDue } from "../sending/send-due";
import { storeMessages } from "../store";
import type { Letter } from "../transports/email";
import { CHANNEL_KINDS, readChannels } from "./channels";

const NOTICE_TYPE = "notice";

export interface Notice {
  /** A notice with a key that was used before is not sent again. */
  key: string;
  subject: string;
  text: string;
  emails?: string[];
  slack?: boolean;
}

/** Queues notices for their channels. Does nothing for a channel that is not set up. */
export async function notify(tx: Transaction, notices: Notice | Notice[]): Promise<void> {
  const channels = await readChannels(tx);
  const rows = [notices].flat().flatMap(({ key, subject, text, emails = [], slack = false }) =>
    channels.flatMap(({ id: endpointId, kind }) => {
      const recipients = kind === "email" ? emails : slack ? [undefined] : [];
      return recipients.map((to) => {
        const subjectId = v5(Buffer.from(JSON.stringify([key, to])), v5.URL);
        const body = JSON.stringify({ to, subject, text } satisfies Letter);
        return { id: messageId(subjectId, 1, NOTICE_TYPE, endpointId), endpointId, subjectId, type: NOTICE_TYPE, body };
      });
    }),
  );
  await storeMessages(tx, rows);
}

/** A duty's `run` for a process without a worker: sends notices, and nothing else. */
export const sendNotices = (ctx: Context, signal: AbortSignal): Promise<boolean> =>
  sendDue(ctx, CHANNEL_KINDS, signal).then(() => false);
