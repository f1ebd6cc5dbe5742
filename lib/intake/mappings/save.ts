import { z } from "zod";
import { mappingSchema } from "@/db/formats/mapping/schema";
import type { Source } from "@/db/schema/sources";
import type { Actor } from "@/lib/kernel/access";
import type { Transaction } from "@/lib/kernel/context";
import { Refusal } from "@/lib/kernel/refusal";
import { showPosting } from "@/lib/registers/ledger/view";
import { proposalKind, type Description } from "@/lib/registers/proposals/kind";
import { asPreviewed, proposalOutcome, propose, type Grounds } from "@/lib/registers/proposals/propose";
import { waitingAbout, withdrawWaiting } from "@/lib/registers/proposals/subjects";
import { sumTransfers } from "@/lib/registers/proposals/sum-transfers";
import { findSource } from "@/lib/registers/sources/find";
import { changedFields } from "./compare";
import { assessImpact, scopeOf } from "./impact";
import { CHANGES, type Change, type ImpactView } from "./impact-view";
import { installMapping, lockSource, refuseUnfit, type MappingChange } from "./install";
import { configurationOf } from "./versions";

export const savedView = proposalOutcome.extend({
  proposalId: z.string().nullable().describe("Null in a preview, and if it needed no proposal."),
  status: z
    .enum([...proposalOutcome.shape.status.options, "saved"])
    .describe(
      "`saved` moved no money. `pending` waits for a second person. `unreviewed` was carried out, since there is none.",
    ),
  version: z.int().describe("The one that is in use now."),
  rebooked: z.int().describe("How many notifications were booked, changed or taken back by this call."),
});

const TITLES: Record<Change, string> = {
  takenBack: "taken back",
  otherIds: "moved to other ids",
  otherFacts: "changed",
  newlyRead: "newly booked",
  falseRepeats: "no longer taken for a repeat",
  unread: "no longer readable",
};

const subjectOf = (source: Source) => `mapping:${source.id}`;

function describeChange(source: Source, { mapping }: MappingChange, impact: ImpactView): Description {
  const current = configurationOf(source);
  const counts = CHANGES.filter((change) => impact[change] > 0).map((change) => `${impact[change]} ${TITLES[change]}`);
  const details = [
    ...changedFields(current.mapping, mapping),
    ...impact.listed.map(({ change, externalId, before, after }) => ({
      label: `${externalId}, ${TITLES[change]}`,
      value: `${before} → ${after}`,
    })),
  ];
  if (impact.expired > 0)
    details.push({ label: "Bodies gone", value: `${impact.expired} cannot be read again, and become an exception.` });
  if (!impact.complete) {
    counts.push("older ones replayed afterwards");
    const value = `Those before the latest ${impact.checked} are replayed afterwards. The figures leave them out.`;
    details.push({ label: "Older notifications", value });
  }
  return {
    summary: `Use version ${current.version + 1} of the mapping of ${source.name}${counts.length > 0 ? `: ${counts.join(", ")}` : ""}`,
    details,
    subjects: [subjectOf(source)],
    links: [`/sources/${source.slug}/mapping`],
  };
}

async function assess(tx: Transaction, source: Source, { mapping, rebook }: MappingChange): Promise<ImpactView> {
  const impact = await assessImpact(tx, source, mapping, await scopeOf(tx, source, mapping, { always: rebook }));
  refuseUnfit(impact);
  return impact.view;
}

export const mappingProposal = proposalKind({
  name: "mapping",
  schema: z.object({ slug: z.string(), mapping: mappingSchema, basedOn: z.int(), rebook: z.boolean().optional() }),
  async describe(tx, change) {
    const source = await findSource(tx, change.slug);
    return describeChange(source, change, await assess(tx, source, change));
  },
  async carryOut(tx, change, word) {
    const transfers = await installMapping(tx, change, { ...word, approved: true });
    return sumTransfers(transfers).map(showPosting);
  },
});

/** Saves a mapping that moves no money at once, and proposes any other. */
export async function saveMapping(
  tx: Transaction,
  actor: Actor,
  { slug, mapping, basedOn, rebook, ...grounds }: MappingChange & Grounds,
): Promise<z.infer<typeof savedView>> {
  const source = await lockSource(tx, { slug, mapping, basedOn });
  const { version } = configurationOf(source);
  const change = { slug, mapping, basedOn: version, rebook };
  const impact = await assess(tx, source, change);
  const altered = impact.takenBack + impact.otherIds + impact.otherFacts;
  if (altered > 0 && !rebook && !grounds.preview)
    throw new Refusal(
      409,
      `rebook: is required, because ${altered} of the booked notifications would change or be taken back`,
    );

  const description = describeChange(source, change, impact);
  if (impact.isProposal) {
    const outcome = await propose(tx, actor, { ...mappingProposal, describe: () => description }, change, grounds);
    if (outcome.status !== "unreviewed") return { ...outcome, version, rebooked: 0 };
    return { ...outcome, version: version + 1, rebooked: altered + impact.newlyRead + impact.falseRepeats };
  }

  const { summary, subjects } = description;
  const outcome = { proposalId: null, needsApproval: false, summary, rebooked: 0, ...asPreviewed([], grounds.digest) };
  if (grounds.preview) return { ...outcome, status: "preview", version, withdraws: await waitingAbout(tx, subjects) };
  const { userId } = actor;
  const withdraws = await withdrawWaiting(tx, subjects, {
    userId,
    because: `Another version ${version + 1} was saved.`,
  });
  await installMapping(tx, change, { userId, reason: grounds.reason, approved: false });
  return { ...outcome, status: "saved", version: version + 1, withdraws };
}
