// What the processor refuses for a cause in the account, the key or the mandate.
import { expect, test } from "vitest";
import { toMicros } from "@/db/micros";
import { HOUR_MS, MINUTE_MS } from "@/lib/kernel/durations";
import { declineOf } from "@/lib/providers/stripe/declines";
import { stripeProcessor } from "@/lib/providers/stripe/processor";
import { startWithProcessor } from "@/testing/wallets";

async function twoWalletsAtTheirFloor(prepare) {
  const { app, stripe, source, newWallet } = await startWithProcessor();
  const wallets = [await newWallet("25"), await newWallet("25")];
  const setKey = (key) => app.api("PATCH", `/sources/${source.slug}`, { api: { baseUrl: source.api.baseUrl, key } });
  await prepare({ stripe, setKey });
  for (const wallet of wallets) await wallet.post("debits", "5");
  async function wait(ms) {
    app.clock.advance(ms);
    for (let round = 0; round < 2; round++) await app.work();
    await app.drainInbox();
  }
  await wait(0);
  const open = async () =>
    (await app.list("/exceptions", { status: "open" })).filter(({ kind }) => kind.startsWith("top_up"));
  async function expectMended() {
    expect(await Promise.all(wallets.map(async (wallet) => (await wallet.read()).balance))).toEqual([
      "100.00",
      "100.00",
    ]);
    expect(await open()).toEqual([]);
  }
  return { stripe, wallets, setKey, wait, open, expectMended };
}

test("an account that takes no charges is one exception, and its wallets go on once it is mended", async () => {
  const { stripe, wait, open, expectMended } = await twoWalletsAtTheirFloor(({ stripe }) => {
    stripe.controls.outcome = "not_activated";
  });
  expect(await open()).toMatchObject([
    { kind: "top_ups_refused", cause: expect.stringContaining("testmode_charges_only") },
  ]);
  stripe.controls.outcome = "succeeded";
  await wait(HOUR_MS + MINUTE_MS);
  await expectMended();
});

test("a refused key is one exception, and each top-up says why it was not sent", async () => {
  const { stripe, wallets, setKey, wait, open, expectMended } = await twoWalletsAtTheirFloor(({ setKey }) =>
    setKey("sk_live_revoked"),
  );
  expect(await open()).toMatchObject([{ kind: "top_ups_refused" }]);
  expect(await wallets[0].topUps()).toMatchObject([{ sends: 0, failure: expect.stringContaining("API key (401)") }]);
  await setKey(stripe.apiKey);
  await wait(MINUTE_MS);
  await expectMended();
});

test.each(["account_closed", "debit_not_authorized", "invalid_billing_agreement"])("%s is not tried again", (code) => {
  for (const fault of [{ code }, { code: "payment_method_provider_decline", decline_code: code }])
    expect(declineOf(fault)).toMatchObject({ permanent: true, ofAccount: false });
});

test("a top-up in won is raised to Stripe's minimum", () =>
  expect(stripeProcessor.chargeable(toMicros("3"), "KRW")).toBe(toMicros("50")));
