import { expect, test } from "@playwright/test";
import { stripeError } from "@/tools/fake-providers/stripe-api";
import { launch } from "@/tools/scratch/launch";
import { serveOnLoopback } from "@/tools/scratch/loopback";
import { QUITTANCE } from "./support/processes";
import { stripeSandbox } from "./support/stripe-sandbox";

test("check-stripe passes on a sound test account, says what fails on another, and takes no live or wrong key", async () => {
  test.setTimeout(240_000);
  const stripe = stripeSandbox();
  const server = await serveOnLoopback(stripe.listener);
  const check = (STRIPE_API_KEY) =>
    launch([...QUITTANCE, "check-stripe", "--api-url", server.url], {
      STRIPE_API_KEY,
      DATABASE_URL: process.env.QUITTANCE_TEST_DATABASE_URL,
    }).exited;
  try {
    expect(await check("sk_live_sample")).toMatchObject({ code: 2, stderr: expect.stringContaining("no live key") });
    expect(stripe.records.calls).toEqual([]);
    const wrong = await check("sk_test_wrong");
    expect([wrong.code, wrong.stderr]).toEqual([1, expect.stringContaining("the key is not valid")]);

    const sound = await check(stripe.key);
    expect(sound.stdout, sound.stderr).toContain("4 of 4 passed");
    expect(sound.stdout + sound.stderr).not.toContain(stripe.key);
    expect(stripe.processor.intents.map(({ status }) => status)).toEqual(["succeeded", "canceled", "succeeded"]);
    expect([sound.code, stripe.customers.size]).toEqual([0, 0]);

    stripe.records.interfere = ({ pathname }) => (pathname === "/v1/disputes" ? stripeError(403) : undefined);
    const restricted = await check(stripe.key);
    expect(restricted.stdout).toMatch(/FAILED {2}A pull.*\n.*403[^]*3 of 4 passed/);
    expect([restricted.code, stripe.customers.size]).toEqual([3, 0]);
  } finally {
    server.close();
  }
});
