// What the clients of providers' APIs share: a steady pace, patience with passing failures, and plain errors.
import { SECOND_MS } from "@/lib/kernel/durations";
import { InvalidData } from "../contract/provider";
import { ApiFailure, type ApiAccess } from "../contract/records";

/** Twenty calls a second at most, under the 25 that Stripe allows a sandbox or one endpoint. */
const PACE_MS = 50;
const MAX_TRIES = 6;
const FIRST_BACKOFF_MS = 500;
const MAX_BACKOFF_MS = 60 * SECOND_MS;

/** A call that failed. No status means that no answer came. */
export interface Failure {
  status?: number;
  detail: string;
  retryAfter?: string | null;
}

const isPassing = ({ status }: Failure): boolean => status === undefined || status === 429 || status >= 500;

/** Makes one read, and tries it again after a passing failure. */
export async function patiently<T>(
  access: ApiAccess,
  provider: string,
  call: () => Promise<{ value: T } | Failure>,
): Promise<T> {
  await access.pause(PACE_MS);
  for (let tries = 1; ; tries++) {
    const result = await call();
    if ("value" in result) return result.value;
    if (!isPassing(result) || tries === MAX_TRIES) {
      const answer = result.status ? `answered ${result.status}` : "could not be reached";
      const hint = result.status === 401 || result.status === 403 ? " Check the source's API key." : "";
      throw new ApiFailure(`${provider} ${answer}: ${result.detail.replaceAll(access.key, "(the key)")}.${hint}`);
    }
    const askedMs = Number(result.retryAfter) * SECOND_MS || 0;
    await access.pause(Math.min(Math.max(askedMs, FIRST_BACKOFF_MS * 2 ** (tries - 1)), MAX_BACKOFF_MS));
  }
}

/** A record that cannot be read ends the pull: leaving it out would report its payment as missing. */
export function readOrFail<T>(what: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw error instanceof InvalidData ? new ApiFailure(`${what} cannot be read: ${error.message}`) : error;
  }
}
