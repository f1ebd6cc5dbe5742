import { randomBytes } from "node:crypto";

export interface SignedRequest {
  headers: Record<string, string>;
  body: Buffer;
  /** What the provider answers when it is called about this request. Sample traffic brings it along, and calls nobody. */
  answer?: Buffer;
}

/** Signs itself for a source at the time of sending. Sending the same one again is a repeat. */
export type SimulatedNotification = (secret: string, now?: Date) => SignedRequest;

/** An object to send as JSON, or the very text or bytes to send. */
export type Payload = object | string | Buffer;

export const JSON_HEADERS = { "content-type": "application/json" };

export const bytesOf = (payload: Payload): Buffer =>
  Buffer.isBuffer(payload) ? payload : Buffer.from(typeof payload === "string" ? payload : JSON.stringify(payload));

export const randomHex = (chars: number): string =>
  randomBytes(Math.ceil(chars / 2))
    .toString("hex")
    .slice(0, chars);

/** Builds the notification when it is first sent, so that its times follow the sender's clock, and keeps it so. */
export function onFirstSend(build: (now: Date) => SimulatedNotification): SimulatedNotification {
  let built: SimulatedNotification | undefined;
  return (secret, now = new Date()) => {
    built ??= build(now);
    return built(secret, now);
  };
}
