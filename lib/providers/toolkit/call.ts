// One request to a provider, for a call after a delivery or a test of credentials.
import { SECOND_MS } from "@/lib/kernel/durations";
import { errorMessage } from "@/lib/kernel/log";
import { CallFailed, SubjectRefused } from "../contract/calls";
import type { ApiAccess } from "../contract/records";
import { parseJson } from "./json";

const TIMEOUT_MS = 30 * SECOND_MS;
const MAX_REPLY_BYTES = 8 * 1024 * 1024;
const DEFAULT_REST_MS = 5 * SECOND_MS;
/** A 404 is not among them, since a proxy or a wrong address gives that for every id. */
const ABOUT_THE_SUBJECT = [400, 410, 414, 422];

export interface ProviderReply {
  status: number;
  body: Buffer;
  retryAfter: string | null;
}

async function readWithin(reply: Response, maxBytes: number): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of (reply.body ?? []) as AsyncIterable<Uint8Array>) {
    bytes += chunk.length;
    if (bytes > maxBytes) throw new Error(`its reply is longer than ${maxBytes} bytes`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** Gives any reply, whatever its status. Throws `CallFailed` if none came whole. */
export async function request(
  access: Pick<ApiAccess, "fetch">,
  provider: string,
  url: string,
  { maxBytes = MAX_REPLY_BYTES, ...init }: RequestInit & { maxBytes?: number } = {},
): Promise<ProviderReply> {
  try {
    const reply = await access.fetch(url, { signal: AbortSignal.timeout(TIMEOUT_MS), ...init });
    const body = await readWithin(reply, maxBytes);
    return { status: reply.status, body, retryAfter: reply.headers.get("retry-after") };
  } catch (error) {
    const timedOut = error instanceof Error && error.name === "TimeoutError";
    throw new CallFailed(
      `${provider} ${timedOut ? "did not answer in time" : `could not be reached: ${errorMessage(error)}`}.`,
    );
  }
}

/** For a reply that is not the one wanted. `detail` is the provider's own words. */
export function refusedBy(provider: string, { status, retryAfter }: ProviderReply, detail?: string): CallFailed {
  const hint = status === 401 || status === 403 ? " Check the source's API credentials." : "";
  const restMs = status === 429 ? Number(retryAfter) * SECOND_MS || DEFAULT_REST_MS : undefined;
  const message = `${provider} answered ${status}${detail ? `: ${detail.replace(/\.$/, "")}` : ""}.${hint}`;
  return ABOUT_THE_SUBJECT.includes(status) ? new SubjectRefused(message) : new CallFailed(message, restMs);
}

/** One answer from several JSON replies, each under its name with its bytes unchanged. Any other is left out. */
export function joinReplies(replies: Record<string, Buffer | Buffer[] | undefined>): Buffer {
  const textOf = (body: Buffer) => (parseJson(body) === undefined ? [] : [new TextDecoder().decode(body)]);
  const members = Object.entries(replies).flatMap(([name, given = []]) => {
    const texts = [given].flat().flatMap(textOf);
    if (texts.length === 0) return [];
    return `${JSON.stringify(name)}:${Array.isArray(given) ? `[${texts.join(",")}]` : texts.join("")}`;
  });
  return Buffer.from(`{${members.join(",")}}`);
}
