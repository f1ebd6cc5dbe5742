import type { z } from "zod";
import type { Transaction } from "@/lib/kernel/context";
import { groupBy } from "@/lib/kernel/grouping";
import { spellAmount, sumOf } from "@/lib/kernel/money/amount";
import { Refusal } from "@/lib/kernel/refusal";
import { showPosting } from "@/lib/registers/ledger/view";
import { proposalKind } from "@/lib/registers/proposals/kind";
import { sumTransfers } from "@/lib/registers/proposals/sum-transfers";
import { adjustmentTerms, describePlan, planAdjustment, postAdjustments, type Plan } from "./adjust";
import { lockDifferences, readDifferences } from "./differences";
import { describeMended, mendedIds, stillOpen } from "./mend-many";

const schema = adjustmentTerms.extend(mendedIds);

async function planEach(tx: Transaction, input: z.infer<typeof schema>): Promise<Plan[]> {
  await lockDifferences(tx, input.ids);
  const openIds = (await stillOpen(tx, input.ids, { lock: true })).map(({ row }) => row.id);
  const differences = [...(await readDifferences(tx, openIds)).values()];
  const plans = differences
    .filter(({ unexplained, gap }) => unexplained !== 0n && !gap?.appliedAt)
    .map((difference) => planAdjustment(difference, input));
  if (plans.length === 0) throw new Refusal(422, "None of these has a difference in the books to adjust or write off.");
  return plans;
}

function summarize(plans: Plan[]): string {
  const sums = [...groupBy(plans, ({ terms }) => `${terms.mode} ${terms.currency}`).values()].flatMap((same) => {
    const terms = same[0]?.terms;
    const sum = sumOf(same.map(({ amount }) => amount));
    return terms ? spellAmount(sum, terms.currency) + (terms.mode === "test" ? " of test money" : "") : [];
  });
  const accounts = [...new Set(plans.map(({ terms }) => terms.account.replace("_", " ")))].join(" and ");
  const sum = sums.join(" and ");
  return plans[0]?.kind === "write_off" ? `Write off ${sum} from ${accounts}` : `Adjust ${accounts} by ${sum}`;
}

/** Explains each exception's whole difference, by a decision of its own. */
export const groupAdjustmentProposal = proposalKind({
  name: "group_adjustment",
  schema,
  async describe(tx, input) {
    const plans = await planEach(tx, input);
    const rows = plans.flatMap(({ exception }) => exception ?? []);
    const { summary, links } = describeMended(summarize(plans), rows);
    const each = plans.map(describePlan);
    return {
      summary,
      details: rows.slice(0, 1).map(({ cause }) => ({ label: "The first of them", value: cause })),
      links: links.concat(each.flatMap((one) => one.links)),
      subjects: each.flatMap(({ subjects }) => subjects),
    };
  },
  async carryOut(tx, input, word) {
    return sumTransfers(await postAdjustments(tx, await planEach(tx, input), word)).map(showPosting);
  },
});
