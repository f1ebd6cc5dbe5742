import { addDays } from "@/lib/kernel/calendar/days";
import { addMonths } from "@/lib/kernel/calendar/months";
import { mt940, payoutEvent } from "@/testing/payouts";
import { expect, expectAccessible, test } from "./support/test";

const SECRET = "whsec_payouts_in_the_browser";
const MONTH = addMonths(new Date().toISOString().slice(0, 7), -1);
const DAY = `${MONTH}-10`;

function statementForm(fields: Record<string, string>, content: string) {
  const form = new FormData();
  for (const [name, value] of Object.entries(fields)) form.set(name, value);
  form.set("file", new Blob([content]), "statement");
  return form;
}

test("finance follows a payout from its payments to the bank, and sees one that failed", async ({ page, product }) => {
  const { api, url } = product;
  await api.post("/sources", { slug: "stripe", name: "Stripe", provider: "stripe", mode: "live", secret: SECRET });
  const sentAt = `${DAY}T12:00:00Z`;
  for (const event of [
    payoutEvent("good", 9700, "paid", { sentAt }),
    payoutEvent("bad", 4000, "failed", { sentAt, failure_code: "account_closed" }),
  ])
    await fetch(`${url}/api/hooks/stripe`, { method: "POST", ...event(SECRET) });
  const report = [
    "balance_transaction_id,created_utc,currency,gross,fee,reporting_category,payment_intent_id,automatic_payout_id",
    `txn_1,${sentAt},pln,100.00,3.00,charge,pi_carried,po_good`,
  ].join("\n");
  await api.post("/reconciliations", statementForm({ source: "stripe", from: DAY, to: addDays(DAY, 1) }, report));

  await page.goto("/bank/payouts");
  await page.getByRole("link", { name: /po_bad/ }).click();
  await expect(page.getByRole("main")).toContainText("The reason: account closed");
  await expect(page.getByRole("region", { name: "Exceptions" })).toContainText("Payout failed");

  await page.goBack();
  await page.getByRole("link", { name: /po_good/ }).click();
  await expect(page.getByRole("region", { name: "What it carried" })).toContainText(/add up to the payout.*pi_carried/);
  const arrival = addDays(DAY, 2);
  await api.post("/bank-statements", statementForm({}, mt940(0, DAY, arrival, [[arrival, 9700, "STRIPE PAYOUT"]])));
  await expect(page.getByRole("region", { name: "At the bank" })).toContainText("STRIPE PAYOUT");
  await expect(page.getByRole("main")).toContainText("It reached the bank");
  await expectAccessible(page);

  await page.goto("/bank");
  const cash = page.getByRole("article", { name: "Cash in PLN" });
  await expect(cash).toContainText(/In transit0\.00.*At the bank97\.00/);
  await page.getByLabel("At the end of").fill(addDays(DAY, 1));
  await expect(cash).toContainText(/In transit97\.00.*At the bank0\.00/);
  await expectAccessible(page);

  await page.goto(`/month-end/${MONTH}?tab=bank`);
  await expect(page.getByRole("region", { name: "What blocks the close" })).toContainText("no bank statement for");
  await expect(page.getByRole("table", { name: "Payouts" })).toContainText("Arrived");
  await expectAccessible(page);
});
