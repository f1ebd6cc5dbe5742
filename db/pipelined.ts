/**
 * Awaits statements that were all sent on one transaction, which runs them in that order, for one round trip.
 * The first failure is reported only when each has ended, so that none of them can outlive the rollback.
 */
export async function pipelined<const Sent extends readonly Promise<unknown>[]>(sent: Sent) {
  await Promise.allSettled(sent);
  return Promise.all(sent);
}
