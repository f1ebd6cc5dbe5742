import type { Context } from "@/lib/kernel/context";
import { SECOND_MS } from "@/lib/kernel/durations";
import { errorMessage } from "@/lib/kernel/log";
import { excerpt } from "@/lib/kernel/text";
import { CallFailed, SubjectRefused, type CallAccess } from "@/lib/providers/contract/calls";
import { InvalidData } from "@/lib/providers/contract/provider";
import { ApiFailure } from "@/lib/providers/contract/records";
import { accessOf } from "@/lib/registers/sources/api-access";
import { secretsAt, type Verifier } from "@/lib/registers/sources/verifier";

/** For all the requests of one call together. */
export const DEADLINE_MS = 20 * SECOND_MS;

export interface Failure {
  failure: string;
  restMs?: number;
  isOfSubject?: boolean;
}

/** Lets a provider make one call, outside any transaction. It ends at the deadline or on `stop`, and never throws. */
export async function attempt<Result extends object>(
  ctx: Context,
  verifier: Verifier,
  stop: AbortSignal,
  call: (access: CallAccess) => Promise<Result>,
): Promise<Result | Failure> {
  const deadline = AbortSignal.timeout(DEADLINE_MS);
  const signal = AbortSignal.any([stop, deadline]);
  const plain = accessOf(ctx, verifier.source, signal);
  const access: CallAccess = {
    ...plain,
    // A notification may have come under the previous secret, whose overlap has ended since.
    secrets: secretsAt(verifier, new Date(0)),
    fetch: (url, init) => plain.fetch(url, { ...init, signal: AbortSignal.any([signal, init?.signal ?? signal]) }),
  };
  try {
    return await call(access);
  } catch (error) {
    if (stop.aborted) return { failure: "The worker was stopped before the answer came." };
    if (deadline.aborted) return { failure: `No answer came within ${DEADLINE_MS / SECOND_MS} seconds.` };
    const isExpected = error instanceof CallFailed || error instanceof ApiFailure || error instanceof InvalidData;
    if (!isExpected) ctx.log.error({ err: error, source: verifier.source.slug }, "a call to a provider failed");
    const said = access.key ? errorMessage(error).replaceAll(access.key, "(the key)") : errorMessage(error);
    const restMs = error instanceof CallFailed ? error.restMs : undefined;
    return { failure: excerpt(said), restMs, isOfSubject: error instanceof SubjectRefused };
  }
}
