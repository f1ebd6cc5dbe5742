import { isIP } from "node:net";
import { createTransport } from "nodemailer";
import type { Endpoint } from "@/db/schema/outbox";
import type { Context } from "@/lib/kernel/context";
import { SECOND_MS } from "@/lib/kernel/durations";
import { errorMessage } from "@/lib/kernel/log";
import { guardedSocket } from "@/lib/kernel/network/connect";
import { unseal } from "@/lib/kernel/sealing";
import { excerpt } from "@/lib/kernel/text";
import { noReply, REPLY_LIMIT_MS, type Transport } from "./transport";

/** The body of a message to a channel. */
export interface Letter {
  to?: string;
  subject: string;
  text: string;
}

export interface Smtp {
  host: string;
  port: number;
  security: "tls" | "starttls" | "none";
  user?: string;
  password?: string;
  from: string;
}

export const smtpOf = (ctx: Context, endpoint: Endpoint) => JSON.parse(unseal(ctx, endpoint.sealedSecret)) as Smtp;

/** Relays refuse a greeting without a whole domain name, and a container's own name is none. */
function greetingName({ settings }: Context, from: string): string {
  const { hostname } = new URL(settings.publicUrl);
  return hostname.includes(".") && !isIP(hostname) ? hostname : from.slice(from.lastIndexOf("@") + 1);
}

export function emailTransport(ctx: Context, endpoint: Endpoint): Transport {
  const { host, port, security, user, password, from } = smtpOf(ctx, endpoint);
  return async ({ id, body }, stopping) => {
    const ending = new AbortController();
    const end = () => ending.abort();
    const deadline = setTimeout(end, REPLY_LIMIT_MS);
    stopping.addEventListener("abort", end);
    try {
      const mailer = createTransport({
        host,
        port,
        name: greetingName(ctx, from),
        secure: security === "tls",
        requireTLS: security === "starttls",
        ignoreTLS: security === "none",
        auth: user ? { user, pass: password } : undefined,
        // Left to itself, nodemailer would resolve the name and connect past the guard.
        getSocket(_, callback) {
          guardedSocket(ctx, host, port, ending.signal).then((connection) => callback(null, { connection }), callback);
        },
      });
      const { to, subject, text } = JSON.parse(body) as Letter;
      const { response } = await mailer.sendMail({ from, to, subject, text, messageId: `<${id}@quittance>` });
      return { status: null, contentType: null, reply: excerpt(response ?? ""), failure: null };
    } catch (error) {
      if (ending.signal.aborted) return noReply(`No reply within ${REPLY_LIMIT_MS / SECOND_MS} seconds.`);
      return noReply(excerpt(errorMessage(error)));
    } finally {
      clearTimeout(deadline);
      stopping.removeEventListener("abort", end);
    }
  };
}
