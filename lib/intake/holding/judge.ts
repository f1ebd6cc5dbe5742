// Whether a request is believed, refused, or must be held until something has been fetched.
import { and, eq, isNotNull } from "drizzle-orm";
import { calls, type Call } from "@/db/schema/calls";
import { verifyArrival } from "@/lib/intake/inbox/arrival";
import { perProcess, type Context } from "@/lib/kernel/context";
import { later } from "@/lib/kernel/durations";
import { storableText } from "@/lib/kernel/text";
import type { Answer } from "@/lib/providers/contract/calls";
import type { Arrival } from "@/lib/providers/contract/provider";
import type { Verifier } from "@/lib/registers/sources/verifier";

const MAX_SUBJECT_CHARS = 500;
const MAX_REMEMBERED_ANSWERS = 100;

/** `believed` has the kept answer that it was verified with, if it needed one. */
export type Judgement = { believed: Arrival } | { cause: string } | { subject: string };

const remembered = perProcess(() => new Map<string, Answer>());

/** The answer that a call has kept, while that still serves. */
export function keptBy({ keptAnswer, keptAt }: Pick<Call, "keptAnswer" | "keptAt">, keepsMs: number, now: Date) {
  return keptAnswer && keptAt && later(keptAt, keepsMs) > now ? { body: keptAnswer, at: keptAt } : undefined;
}

async function findKept(ctx: Context, sourceId: number, subject: string, keepsMs: number) {
  const [memory, key] = [remembered(ctx), `${sourceId} ${subject}`];
  const known = memory.get(key);
  if (known && later(known.at, keepsMs) > ctx.now()) return known;
  const [row] = await ctx.db
    .select({ keptAnswer: calls.keptAnswer, keptAt: calls.keptAt })
    .from(calls)
    .where(and(eq(calls.sourceId, sourceId), eq(calls.subject, subject), isNotNull(calls.keptAnswer)));
  const answer = row && keptBy(row, keepsMs, ctx.now());
  if (memory.size >= MAX_REMEMBERED_ANSWERS) memory.clear();
  if (answer) memory.set(key, answer);
  return answer;
}

function decide(verifier: Verifier, arrival: Arrival): Judgement {
  const cause = verifyArrival(verifier, arrival);
  return cause ? { cause } : { believed: arrival };
}

/** It calls no provider, and reads the database only for a kept answer that this process has not used yet. */
export async function judge(ctx: Context, verifier: Verifier, arrival: Arrival): Promise<Judgement> {
  const { source, provider } = verifier;
  const first = decide(verifier, arrival);
  if ("cause" in first || !provider.proof || arrival.answer) return first;
  const subject = provider.proof.subjectOf(arrival, source.settings, source);
  if (subject === undefined) return first;
  if (subject.length > MAX_SUBJECT_CHARS || storableText(subject) !== subject)
    return { cause: "What the request asks to be fetched is too long, or is not text." };
  const { keepsMs } = provider.proof;
  const answer = keepsMs === undefined ? undefined : await findKept(ctx, source.id, subject, keepsMs);
  return answer ? decide(verifier, { ...arrival, answer }) : { subject };
}
