import { z } from "zod";
import { person } from "@/lib/kernel/api/fields";
import { sumByCurrency } from "@/lib/registers/exceptions/at-risk";
import { EXCEPTION_KINDS, type ExceptionKind } from "@/lib/registers/exceptions/kinds";
import type { OpenWork } from "@/lib/registers/exceptions/open-work";
import type { CountedTwice } from "./counted-twice";

const MAX_CAUSES = 6;

const amounts = z.array(z.object({ currency: z.string(), amount: z.string() }));

const tally = z.object({
  open: z.int().describe("Without those that are snoozed, as is `urgent`."),
  urgent: z.int(),
  overdue: z.int(),
  snoozed: z.int(),
  atRisk: amounts.describe("Live money, snoozed or not. Overall and for each owner, a payment counts once."),
  oldestAt: z.date().nullable(),
});

export const stuckView = z.object({
  all: tally,
  mine: tally,
  testAtRisk: amounts,
  owners: z.array(tally.extend({ owner: person })),
  causes: z
    .array(
      tally.extend({
        groupId: z.string(),
        title: z.string(),
        fault: z.string(),
        source: z.string().nullable(),
        test: z.boolean(),
      }),
    )
    .describe(`The ${MAX_CAUSES} most pressing groups.`),
  gaps: tally,
  quietSources: tally,
  rejectingSources: tally,
  declinedTopUps: tally,
});

type Tally = z.infer<typeof tally>;

const atRisk = (work: OpenWork[], twice: CountedTwice[], wanted: "live" | "test") =>
  sumByCurrency(
    [...work, ...twice.map((each) => ({ ...each, amount: -each.amount }))].filter(
      ({ mode }) => (mode ?? "live") === wanted,
    ),
  );

/** Each count is that of the list which its figure links to. */
function tallyOf(work: OpenWork[], twice: CountedTwice[] = []): Tally {
  const count = (wanted: (each: OpenWork) => boolean) => work.filter(wanted).reduce((sum, each) => sum + each.count, 0);
  return {
    open: count(({ snoozed }) => !snoozed),
    urgent: count(({ snoozed, severity }) => !snoozed && severity === "urgent"),
    overdue: count(({ overdue }) => overdue),
    snoozed: count(({ snoozed }) => snoozed),
    atRisk: atRisk(work, twice, "live"),
    oldestAt: work.reduce<Date | null>((oldest, { firstAt }) => (oldest && oldest < firstAt ? oldest : firstAt), null),
  };
}

const byPressure = (a: Tally, b: Tally) =>
  Math.sign(b.overdue) - Math.sign(a.overdue) || Math.sign(b.urgent) - Math.sign(a.urgent) || b.open - a.open;

function causesOf(work: OpenWork[]): z.infer<typeof stuckView>["causes"] {
  const groups = new Map<string, [OpenWork, ...OpenWork[]]>();
  for (const each of work) groups.set(each.groupId, [each, ...(groups.get(each.groupId) ?? [])]);
  const causes = [...groups.values()].map((group) => {
    const [{ groupId, kind, fault, source, mode }] = group;
    return { ...tallyOf(group), groupId, title: EXCEPTION_KINDS[kind].title, fault, source, test: mode === "test" };
  });
  return causes
    .filter(({ open, overdue }) => open + overdue > 0)
    .sort((a, b) => Number(a.test) - Number(b.test) || byPressure(a, b))
    .slice(0, MAX_CAUSES);
}

export function describeStuck(
  work: OpenWork[],
  twice: CountedTwice[],
  people: z.infer<typeof person>[],
  userId: string,
): z.infer<typeof stuckView> {
  const ofKind = (...wanted: ExceptionKind[]) => tallyOf(work.filter(({ kind }) => wanted.includes(kind)));
  const twiceFor = (id: string | null) => twice.filter(({ ownerId }) => ownerId === id);
  const ownedBy = (id: string) =>
    tallyOf(
      work.filter(({ ownerId }) => ownerId === id),
      twiceFor(id),
    );
  return {
    all: tallyOf(work, twiceFor(null)),
    mine: ownedBy(userId),
    testAtRisk: atRisk(work, twiceFor(null), "test"),
    owners: people
      .map((owner) => ({ owner, ...ownedBy(owner.id) }))
      .filter(({ oldestAt }) => oldestAt)
      .sort(byPressure),
    causes: causesOf(work),
    gaps: ofKind("gap", "missed_notification"),
    quietSources: ofKind("source_quiet"),
    rejectingSources: ofKind("source_rejecting"),
    declinedTopUps: ofKind("top_up_declined"),
  };
}
