// The call that held requests wait for. Its answer makes each of them a notification or a rejection.
import { eq, sql } from "drizzle-orm";
import { arrayOf } from "@/db/bulk";
import type { Setback } from "@/db/formats/calls";
import { calls, heldRequests, RANKS, type Call } from "@/db/schema/calls";
import { keptBy } from "@/lib/intake/holding/judge";
import { isCrowded } from "@/lib/intake/holding/room";
import { isSigned, servesMany } from "@/lib/intake/holding/terms";
import { storeAnswered } from "@/lib/intake/inbox/answers";
import { identifyArrival, verifyArrival } from "@/lib/intake/inbox/arrival";
import { storeRejections } from "@/lib/intake/rejections/record";
import { transaction, type Context, type Transaction } from "@/lib/kernel/context";
import { later, MINUTE_MS } from "@/lib/kernel/durations";
import type { Headers } from "@/lib/kernel/http";
import { unseal } from "@/lib/kernel/sealing";
import { shortHash } from "@/lib/kernel/text";
import type { Answer, CallResult } from "@/lib/providers/contract/calls";
import type { Arrival } from "@/lib/providers/contract/provider";
import { noteVerified, type Verifier } from "@/lib/registers/sources/verifier";
import { attempt, type Failure } from "./attempt";
import { countMiss } from "./budget";
import { crashOf, lockLeased, setbackOf, tryLater, UNLEASED, type Leased, type NoAnswer } from "./queue";

/** A provider may call twice about one change. From the next repeat on, a subject's calls count as misses. */
const FREE_REPEATS = 2;
/** Repeats beyond these leave no receipt, since anyone who knows a real id can cause them. */
const RECORDED_REPEATS = 10;
const REMEMBER_MS = 60 * MINUTE_MS;

type Held = { id: string; times: number; arrival: Arrival };

async function readHeld(ctx: Context, callId: string): Promise<Held[]> {
  const rows = await ctx.db.select().from(heldRequests).where(eq(heldRequests.callId, callId)).orderBy(heldRequests.id);
  return rows.map(({ id, times, sealedHeaders, body, receivedAt }) => {
    return { id, times, arrival: { headers: JSON.parse(unseal(ctx, sealedHeaders)) as Headers, body, receivedAt } };
  });
}

/** Lets go of the requests that a call has dealt with. One that came again meanwhile stays, for another call. */
async function release(tx: Transaction, call: Leased, done: Held[], changes: Partial<Call>): Promise<void> {
  const [ids, times] = [done.map(({ id }) => id), done.map((one) => one.times)];
  await tx.db.execute(sql`
    with done as (select * from unnest(${arrayOf(ids, "uuid")}, ${arrayOf(times, "integer")}) given(id, times)),
    gone as (delete from held_requests held using done where held.id = done.id and held.times <= done.times)
    update held_requests held set times = held.times - done.times, received_at = last_received_at
    from done where held.id = done.id and held.times > done.times`);
  const now = tx.now();
  const isAskedAgain = (await tx.db.$count(heldRequests, eq(heldRequests.callId, call.id))) > 0;
  const row = eq(calls.id, call.id);
  if (!isAskedAgain && !changes.forgetAt) await tx.db.delete(calls).where(row);
  else
    await tx.db
      .update(calls)
      .set({ ...changes, ...UNLEASED, tries: 0, setbacks: [], askedAt: now, dueAt: isAskedAgain ? now : null })
      .where(row);
}

/** How many answers in a row have said what this one says. */
function weighNews(verifier: Verifier, call: Leased, believed: Arrival[]) {
  const told = believed.flatMap((arrival) => identifyArrival(verifier, arrival));
  // Anyone can vary the id that an unsigned request gives itself, so there only the content is news.
  const said = told.map(({ externalId, fingerprint }) => `${isSigned(verifier) ? externalId : ""} ${fingerprint}`);
  const lastNews = shortHash([...new Set(said)].join());
  return { lastNews, fruitless: lastNews === call.lastNews ? call.fruitless + 1 : 0 };
}

async function admit(
  tx: Transaction,
  verifier: Verifier,
  call: Leased,
  held: Held[],
  { answer, note, setbacks }: { answer: Answer; note: string; setbacks: Setback[] },
): Promise<void> {
  const { source, provider } = verifier;
  const judged = held.map(({ arrival, times }) => {
    const answered = { ...arrival, answer };
    return { arrival, answered, times, cause: verifyArrival(verifier, answered) };
  });
  const believed = judged.filter(({ cause }) => !cause);
  const rejected = judged.flatMap(({ arrival, cause }) => (cause ? { arrival, cause } : []));
  const keepsMs = provider.proof?.keepsMs;
  const news =
    keepsMs === undefined
      ? weighNews(
          verifier,
          call,
          believed.map(({ answered }) => answered),
        )
      : { fruitless: 0 };

  for (const { answered, times } of news.fruitless > RECORDED_REPEATS ? [] : believed) {
    const shared = times > 1 ? ` It answers ${times} equal requests.` : "";
    await storeAnswered(tx, verifier, answered, { note: note + shared, setbacks });
    await noteVerified(tx, verifier, answered);
  }
  await storeRejections(tx, source, rejected);
  const isMiss = news.fruitless > FREE_REPEATS || (keepsMs === undefined && believed.length === 0);
  if (isMiss) await countMiss(tx, source.id);
  // A kept answer's subject is remembered for longer than it serves, so that no flood can stop its renewal.
  const forgetAt = later(tx.now(), REMEMBER_MS + (keepsMs ? keepsMs + provider.retryHorizonMs(source.settings) : 0));
  const kept = keepsMs !== undefined && { keptAnswer: answer.body, keptAt: answer.at };
  await release(tx, call, held, { ...news, ...kept, rank: isMiss ? RANKS.fruitless : RANKS.expected, forgetAt });
}

/** Why requests whose call has brought no answer wait no longer, or undefined if it is to be made again. */
async function causeToGiveUp(tx: Transaction, verifier: Verifier, call: Leased, result: NoAnswer, isFlood: boolean) {
  const { source, provider } = verifier;
  const isStranger = call.rank === RANKS.stranger;
  const isPastHorizon = later(call.askedAt, provider.retryHorizonMs(source.settings)) <= tx.now();
  const isUnknown = "unknown" in result;
  const said = isUnknown ? result.unknown : result.failure;
  const isRefused = isUnknown || result.isOfSubject;
  // A certificate or a signed request's record may yet appear. What only an unsigned call names will not.
  if (isUnknown && (!isSigned(verifier) || (isFlood && isStranger && servesMany(verifier)))) return said;
  if (isRefused && isPastHorizon) return said;
  // Made-up subjects whose calls keep failing would otherwise keep every new payment out.
  if (!isStranger || !(isRefused || (isPastHorizon && !result.restMs))) return undefined;
  // A new certificate's own requests may be many, and that says nothing against it.
  const mustGo = await isCrowded(tx, source.id, servesMany(verifier) ? call.id : undefined);
  return mustGo ? `${said} The request had to make room for others.` : undefined;
}

export async function prove(ctx: Context, verifier: Verifier, call: Leased, subject: string, stop: AbortSignal) {
  const { source, provider } = verifier;
  const { proof } = provider;
  if (!proof) throw new Error(`${provider.title} has no proof to fetch.`);
  // Read before the call begins: its answer says nothing of a request that comes later.
  const held = await readHeld(ctx, call.id);
  const kept = proof.keepsMs === undefined ? undefined : keptBy(call, proof.keepsMs, ctx.now());
  const at = kept?.at ?? ctx.now();
  const result: CallResult | Failure = kept
    ? { body: kept.body, note: "What was fetched before still serves." }
    : await attempt(ctx, verifier, stop, (access) => proof.fetch(access, subject));

  await transaction(ctx, async (tx) => {
    if (!(await lockLeased(tx, call))) return;
    const crash = crashOf(call, at);
    if ("body" in result) {
      const answer = { body: result.body, at };
      return admit(tx, verifier, call, held, { answer, note: result.note, setbacks: [...call.setbacks, ...crash] });
    }
    const isStranger = call.rank === RANKS.stranger;
    const isFlood = (call.rank !== RANKS.expected || "unknown" in result) && (await countMiss(tx, source.id));
    const cause = await causeToGiveUp(tx, verifier, call, result, isFlood);
    if (cause !== undefined) {
      const rejected = held.map(({ arrival }) => ({ arrival, cause }));
      await storeRejections(tx, source, rejected);
      // Remembered as fruitless, a booked payment that the provider has lost cannot be asked for without end.
      const demoted = { rank: RANKS.fruitless, forgetAt: later(tx.now(), REMEMBER_MS) };
      return release(tx, call, held, isStranger ? {} : demoted);
    }
    await tryLater(tx, call, result, [...crash, setbackOf(result, at)]);
  });
}
