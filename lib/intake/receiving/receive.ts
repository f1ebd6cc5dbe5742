import { hold } from "@/lib/intake/holding/hold";
import { judge } from "@/lib/intake/holding/judge";
import { storeAnswered } from "@/lib/intake/inbox/answers";
import { identifyArrival } from "@/lib/intake/inbox/arrival";
import { storeBatch, type Incoming, type Stored } from "@/lib/intake/inbox/store";
import { recordRejection } from "@/lib/intake/rejections/record";
import { perProcess, transaction, withReservedPool, type Context } from "@/lib/kernel/context";
import { groupCommit } from "@/lib/kernel/group-commit";
import type { Headers, Reply } from "@/lib/kernel/http";
import { Refusal } from "@/lib/kernel/refusal";
import type { Answer } from "@/lib/providers/contract/calls";
import type { Arrival } from "@/lib/providers/contract/provider";
import { findVerifier, noteVerified, type Verifier } from "@/lib/registers/sources/verifier";

export const MAX_BODY_BYTES = 1024 * 1024;
const MAX_BATCH_ROWS = 500;
const MAX_BATCH_BYTES = 4 * MAX_BODY_BYTES;
const MAX_QUEUE_BYTES = 64 * MAX_BODY_BYTES;
/** Roughly what a waiting request holds in memory besides its body. */
const REQUEST_OVERHEAD_BYTES = 4096;
const RETRY_AFTER_SECONDS = 5;

const weigh = ({ body }: { body: Buffer }) => body.length + REQUEST_OVERHEAD_BYTES;

const storeOf = perProcess((ctx) =>
  groupCommit<Incoming, Stored>({
    maxItems: MAX_BATCH_ROWS,
    maxBatchWeight: MAX_BATCH_BYTES,
    maxQueueWeight: MAX_QUEUE_BYTES,
    weigh,
    gathers: true,
    write: (batch, lockWaitMs) => storeBatch(withReservedPool(ctx), batch, lockWaitMs),
  }),
);

const reserved = perProcess(withReservedPool);

export const refuse = (status: number, message: string, headers = {}): Reply => ({
  status,
  headers: { "content-type": "application/json", ...headers },
  body: JSON.stringify({ message }),
});

async function store(ctx: Context, verifier: Verifier, arrival: Arrival): Promise<void> {
  const { source } = verifier;
  const storing = identifyArrival(verifier, arrival).map(async (item) => {
    const { notificationId, receipt } = await storeOf(ctx)(item);
    const { externalId, type } = item;
    ctx.log.info({ source: source.slug, notificationId, externalId, type, receipt }, "receipt");
  });
  await Promise.all(storing);
}

const storeSample = (ctx: Context, verifier: Verifier, arrival: Arrival, answer: Answer) =>
  transaction(ctx, (tx) =>
    storeAnswered(
      tx,
      verifier,
      { ...arrival, answer },
      { note: "The sample brought its own answer, and nobody was called." },
    ),
  );

async function takeIn(ctx: Context, slug: string, arrival: Arrival): Promise<Reply> {
  storeOf(ctx).requireRoom(weigh(arrival));
  let verifier = await findVerifier(ctx, slug);
  let judged = verifier && (await judge(ctx, verifier, arrival));
  if (judged && "cause" in judged) {
    // Another process may have changed the secret a moment ago.
    verifier = await findVerifier(ctx, slug, { fresh: true });
    judged = verifier && (await judge(ctx, verifier, arrival));
  }
  if (!verifier || !judged) return refuse(404, "There is no such source.");
  if ("cause" in judged) {
    await recordRejection(ctx, verifier.source, arrival, judged.cause);
    ctx.log.warn({ source: slug, cause: judged.cause }, "rejection");
    return refuse(401, judged.cause);
  }
  if ("subject" in judged) await hold(ctx, { verifier, arrival, subject: judged.subject });
  else {
    await (arrival.answer ? storeSample(ctx, verifier, arrival, arrival.answer) : store(ctx, verifier, arrival));
    if (!verifier.source.secretVerified) await noteVerified(ctx, verifier, judged.believed);
  }
  return verifier.provider.acknowledge(verifier.source.settings);
}

/**
 * Intake: verifies, commits, and only then acknowledges. The caller has held the body to `MAX_BODY_BYTES`. Only sample
 * traffic gives `sampleAnswer`, which stands for a call to the provider.
 */
export async function receive(
  ctx: Context,
  slug: string,
  headers: Headers,
  body: Buffer,
  sampleAnswer?: Buffer,
): Promise<Reply> {
  const receivedAt = ctx.now();
  const answer = sampleAnswer && { body: sampleAnswer, at: receivedAt };
  try {
    return await takeIn(reserved(ctx), slug, { headers, body, receivedAt, answer });
  } catch (error) {
    if (!(error instanceof Refusal)) ctx.log.error({ err: error, source: slug }, "a notification could not be stored");
    const message = error instanceof Refusal ? error.message : "The notification could not be stored. Send it again.";
    return refuse(503, message, { "retry-after": String(RETRY_AFTER_SECONDS) });
  }
}
