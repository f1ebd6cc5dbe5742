// What finance and support do each Monday and on the first of the month.
import { later, MINUTE_MS } from "@/lib/durations";
import { bookingProposal } from "@/lib/reconciliation/bookings";
import { adyenReport, plainStatement } from "@/lib/simulator/statements";
import type { Stage } from "./stage";
import type { Timeline } from "./timeline";
import type { World } from "./world";

export interface Range {
  from: Date;
  to: Date;
}

const ADYEN_FEE = 1200;
const STRIPE_FEE = 350;

const written = ({ from, to }: Range) => ({ from: from.toISOString(), to: to.toISOString() });

function takeRows({ settlements }: World, slug: "adyen" | "paddle", { to }: Range) {
  const rows = settlements[slug].filter(({ at }) => at < to);
  settlements[slug] = settlements[slug].filter(({ at }) => at >= to);
  return rows;
}

/** Adyen pays out each batch whole, less its fee. */
function adyenBatch(world: World, range: Range, batch: number): string {
  const rows = takeRows(world, "adyen", range);
  const net = rows.reduce((sum, { gross, fee }) => sum + gross - fee, 0);
  const common = { at: later(range.to, -MINUTE_MS), currency: "EUR", fee: 0 };
  rows.push({ ...common, type: "Fee", partId: "Transaction fees", gross: -ADYEN_FEE });
  rows.push({ ...common, type: "MerchantPayout", partId: `Payout of batch ${batch}`, gross: ADYEN_FEE - net });
  return adyenReport(rows, batch);
}

export function payOutStripe({ stripe }: World): void {
  stripe.withdraw(STRIPE_FEE, "fee", "Radar for Fraud Teams");
  stripe.withdraw(stripe.balance(), "payout", "Weekly payout");
}

/** Uploads the statements, and books Adyen's fees and payout with a second person's approval. */
export async function readStatements(stage: Stage, timeline: Timeline, range: Range, batch: number): Promise<string[]> {
  const { world, finance, admin } = stage;
  async function upload(source: string, content: string): Promise<string> {
    const file = new File([content], `${source}-${batch}.csv`);
    return (await finance.reconciliations.create({ source, file, ...written(range) })).id;
  }
  const adyen = await upload("adyen", adyenBatch(world, range, batch));
  const sales = takeRows(world, "paddle", range);
  const ids = [adyen, ...(sales.length > 0 ? [await upload("paddle", plainStatement(sales))] : [])];
  await timeline.reconcile();
  timeline.wait(25 * MINUTE_MS);
  for (const { id, kind } of (await admin.approvals.list({ status: "pending" })).data)
    if (kind === bookingProposal.name) await admin.approvals.approve({ id, reason: "The bank shows the payout." });
  return ids;
}

/** Deals with all that is open, and signs the reports. */
export async function tidyUp({ support, finance }: Stage, timeline: Timeline, runIds: string[]): Promise<void> {
  for (const { id } of (await support.gaps.list({ status: "open" })).data)
    await support.gaps.apply({ id, reason: "Its notifications never came, and the provider shows it as paid." });
  for (const { id } of (await support.exceptions.list({ view: "open", kind: "invalid_data" })).data) {
    await support.exceptions.comment({ id, text: "No such currency. I have asked the provider what this is." });
    timeline.wait(12 * MINUTE_MS);
    const evidence = "The provider's panel has no payment with this id.";
    await support.exceptions.close({
      id,
      resolution: "dismissed",
      reason: "The provider sent it by mistake.",
      evidence,
    });
  }
  await timeline.reconcile();
  for (const id of runIds) await finance.reconciliations.sign({ id });
}
