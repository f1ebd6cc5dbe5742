// Whether a reconciliation disagrees so widely that a person should look before its gaps are raised.
import { and, not } from "drizzle-orm";
import { inSource, isAnyOf } from "@/db/bulk";
import type { Disagreement } from "@/db/formats/reconciliation";
import { toMicros } from "@/db/micros";
import { gaps } from "@/db/schema/reconciliation";
import type { Context } from "@/lib/kernel/context";
import { groupBy } from "@/lib/kernel/grouping";
import { formatAmount } from "@/lib/kernel/money/amount";
import { shortHash } from "@/lib/kernel/text";
import { totalBothSides, type PaidTotal, type Sifted } from "../compare/sift";
import { stagingOf } from "../compare/staging";
import type { Described } from "../gaps/describe";
import type { Job } from "../runs/lease";
import { sampleGaps } from "./examine";
import type { Gathered } from "./gathered";
import { likelyCause } from "./likely-cause";

/** Fewer gaps than this are soon raised, and soon taken back. */
export const MIN_GAPS = 1000;
const MIN_SHARE_OF_PAYMENTS = 0.5;
/** A suspect may be no gap: a pulled record always is one, and so is a row with a new fee. So this many are judged. */
const SAMPLE_SIZE = 1000;
/** A confirmation holds for this many times the gaps that were shown. */
const LEEWAY = 1.25;
const MAX_EXAMPLES = 6;

/** A gap that stands already is no news, as when a day's pull follows that of an outage. */
async function withoutStanding(ctx: Context, sourceId: number, found: Described[]): Promise<Described[]> {
  const ids = found.map(({ externalId }) => externalId);
  const standing = await ctx.db
    .select({ externalId: gaps.externalId, kind: gaps.kind })
    .from(gaps)
    .where(and(isAnyOf(gaps.externalId, ids), inSource(sourceId), not(gaps.healed)));
  const nameOf = ({ kind, externalId }: Pick<Described, "kind" | "externalId">) => `${kind} ${externalId}`;
  const names = new Set(standing.map(nameOf));
  return found.filter((gap) => !names.has(nameOf(gap)));
}

function byCurrency(totals: PaidTotal[]): Disagreement["totals"] {
  return [...new Set(totals.map(({ currency }) => currency))].sort().map((currency) => {
    const of = (side: PaidTotal["side"]) => {
      const { count = 0, paid = "0" } = totals.find((one) => one.side === side && one.currency === currency) ?? {};
      return { count, paid: formatAmount(toMicros(paid), currency) };
    };
    return { currency, official: of("official"), ours: of("ours") };
  });
}

/** Undefined if it may go on. An outage's pull always may: that all is missing is what it expects. */
export async function findDisagreement(
  ctx: Context,
  job: Job,
  gathered: Gathered,
  { passed, suspects }: Sifted,
): Promise<Disagreement | undefined> {
  const { run, source, leaseId } = job;
  const compared = passed.reduce((total, { inRange, count }) => total + (inRange ? count : 0), suspects);
  const confirmed = run.confirmedAt ? (run.disagreement?.gaps ?? 0) : 0;
  const limit = Math.max(MIN_GAPS, compared * MIN_SHARE_OF_PAYMENTS, confirmed * LEEWAY);
  if (run.occasion === "outage" || suspects < limit) return undefined;

  const sample = await withoutStanding(ctx, source.id, await sampleGaps(ctx, job, gathered, SAMPLE_SIZE));
  const inAll = ({ length }: Described[]) => Math.round((length * suspects) / Math.min(suspects, SAMPLE_SIZE));
  if (inAll(sample) < limit) return undefined;

  const kinds = [...groupBy(sample, ({ kind }) => kind)].sort(([, a], [, b]) => b.length - a.length);
  const totals = byCurrency(await totalBothSides(ctx, stagingOf(leaseId), source.id, gathered.terms));
  const found = {
    compared,
    gaps: inAll(sample),
    kinds: kinds.map(([kind, some]) => ({ kind, count: inAll(some) })),
    totals,
    examples: kinds
      .flatMap(([, some]) => some.slice(0, Math.ceil(MAX_EXAMPLES / kinds.length)))
      .slice(0, MAX_EXAMPLES)
      .map(({ externalId, cause, official }) => ({
        externalId,
        cause,
        lines: official.entries.slice(0, 1).map(({ line }) => line),
      })),
    likelyCause: likelyCause(sample, totals, gathered.terms.origin),
  };
  return { ...found, digest: shortHash(JSON.stringify([found, run.mapping])) };
}
