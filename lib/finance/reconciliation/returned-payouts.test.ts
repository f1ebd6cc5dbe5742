// A payout is in one batch, and its return in a later one.
import { expect, test } from "vitest";
import { startDeciding } from "@/testing/decisions";

const HEADER =
  "Psp Reference,Type,Modification Reference,Gross Currency,Gross Debit (GC),Gross Credit (GC),Net Currency,Net Debit (NC),Net Credit (NC),Creation Date,Batch Number";
const BATCHES = {
  10: ",MerchantPayout,TX1XT,,,,EUR,50,",
  12: ",BankInstructionReturned,TX1XT,,,,EUR,,50",
  14: ",MerchantPayout,TX2XT,,,,EUR,50,",
};

test.for(["10 12 14", "14 12 10"])("a payout, its return and its repeat are each booked once: %s", async (order) => {
  const app = await startDeciding();
  const source = await app.addSource("adyen");
  const days = order.split(" ").map(Number);
  let balance = 0;
  for (const [index, day] of [...days, ...days].entries()) {
    const range = { from: `2026-11-${day}`, to: `2026-11-${day + 1}` };
    const { found } = await app.reconcile(source, `${HEADER}\n${BATCHES[day]},${range.from}T12:00:00Z,${day}`, range);
    if (index < days.length) balance += day === 12 ? 50 : -50;
    expect([found, Number(await app.balanceOf("provider_balance"))], `batch ${day}`).toEqual([[], balance]);
  }
  await app.expectProof();
});
