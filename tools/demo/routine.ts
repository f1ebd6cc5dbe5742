// What finance and support do each Monday and on the first of the month.
import { toDecimal, toMicros } from "@/db/micros";
import { recordProposal } from "@/lib/finance/manual-entries/record";
import { bookingProposal } from "@/lib/finance/reconciliation/runs/bookings";
import { dayOf } from "@/lib/kernel/calendar/days";
import { monthOf } from "@/lib/kernel/calendar/months";
import { later, MINUTE_MS } from "@/lib/kernel/durations";
import { sumOf } from "@/lib/kernel/money/amount";
import type { SettlementRow } from "@/lib/providers/sampling/official";
import { fromHundredths } from "@/lib/providers/sampling/plot";
import { adyenReport, plainStatement } from "@/tools/fake-providers/statements";
import type { Stage } from "./stage";
import type { Timeline } from "./timeline";
import type { World } from "./world";

export interface Range {
  from: Date;
  to: Date;
}

const ADYEN_FEE = 1200;
const STRIPE_FEE = 350;

const written = ({ from, to }: Range) => ({ from: dayOf(from, "UTC"), to: dayOf(to, "UTC") });

const netOf = (rows: SettlementRow[]) => rows.reduce((sum, { gross, fee }) => sum + gross - fee, 0);

function paymenticNet({ transactions }: World, { from, to }: Range): string {
  const paid = transactions.filter(({ paidAt }) => paidAt && new Date(paidAt) >= from && new Date(paidAt) < to);
  const moves = paid.flatMap(({ amount, commission, refunds = [] }) => [
    toMicros(amount) - toMicros(commission ?? "0"),
    ...refunds.map(({ status, amount }) => (status === "DONE" ? -toMicros(amount) : 0n)),
  ]);
  return toDecimal(sumOf(moves), 2);
}

/** Paymentic and Paddle pay out, on the day after a range, all that it brought in. Only the bank says so. */
async function recordPayouts({ world, finance }: Stage, range: Range, paddleRows: SettlementRow[]): Promise<void> {
  const day = dayOf(range.to, "UTC");
  const payouts = [
    { source: "paymentic", currency: "PLN", amount: paymenticNet(world, range) },
    { source: "paddle", currency: "USD", amount: fromHundredths(netOf(paddleRows)) },
  ];
  const grounds = { reason: "The payout has reached the bank.", evidence: `Bank statement of ${day}` };
  for (const payout of payouts.filter(({ amount }) => toMicros(amount) > 0n))
    await finance.ledger.record({ ...payout, ...grounds, day, reference: `PAYOUT-${day}` });
  if (range.to.getUTCDate() !== 1) return;
  const month = monthOf(dayOf(range.from, "UTC"));
  await finance.rates.fetch({});
  await finance.months.pullBalance({ month, source: "stripe" });
  const stated = [...payouts, { source: "adyen", currency: "EUR", amount: "0.00" }];
  for (const { slug: source, account } of world.guests) {
    const balances = account.closingBalance?.(range.to);
    if (balances) stated.push(...Object.entries(balances).map(([currency, amount]) => ({ source, currency, amount })));
    else await finance.months.pullBalance({ month, source });
  }
  for (const balance of stated)
    await finance.months.stateBalance({ ...balance, month, evidence: "The provider's statement for the month." });
}

function takeRows({ settlements }: World, slug: "adyen" | "paddle", { to }: Range) {
  const rows = settlements[slug].filter(({ at }) => at < to);
  settlements[slug] = settlements[slug].filter(({ at }) => at >= to);
  return rows;
}

/** Adyen pays out each batch whole, less its fee. */
function adyenBatch(world: World, range: Range, batch: number): string {
  const rows = takeRows(world, "adyen", range);
  const common = { at: later(range.to, -MINUTE_MS), currency: "EUR", fee: 0 };
  const fee = { ...common, type: "Fee", partId: "Transaction fees", gross: -ADYEN_FEE };
  const payout = {
    ...common,
    type: "MerchantPayout",
    partId: `TX${4810000000 + batch}XT batch ${batch}`,
    gross: ADYEN_FEE - netOf(rows),
  };
  return adyenReport([...rows, fee, payout], batch);
}

export function payOutStripe({ stripe }: World): void {
  stripe.withdraw(STRIPE_FEE, "fee", "Radar for Fraud Teams");
  stripe.payOut("Weekly payout");
}

/** Uploads the statements, and books the fees and payouts with a second person's approval. */
export async function readStatements(stage: Stage, timeline: Timeline, range: Range, batch: number): Promise<string[]> {
  const { world, finance, admin } = stage;
  async function upload(source: string, content: string): Promise<string> {
    const file = new File([content], `${source}-${batch}.csv`);
    return (await finance.reconciliations.create({ source, file, ...written(range) })).id;
  }
  const sales = takeRows(world, "paddle", range);
  const ids = [await upload("adyen", adyenBatch(world, range, batch))];
  if (sales.length > 0) ids.push(await upload("paddle", plainStatement(sales)));
  for (const { slug, account } of world.guests)
    if (account.statement) ids.push(await upload(slug, account.statement(range)));
  await timeline.reconcile();
  await recordPayouts(stage, range, sales);
  timeline.wait(25 * MINUTE_MS);
  for (const { id, kind } of (await admin.approvals.list({ status: "pending" })).data)
    if (kind === bookingProposal.name || kind === recordProposal.name)
      await admin.approvals.approve({ id, reason: "The bank shows the payout." });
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
