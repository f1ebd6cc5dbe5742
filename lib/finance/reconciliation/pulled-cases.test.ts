import { expect, test } from "vitest";
import { DAY_MS } from "@/lib/kernel/durations";
import { stripePayment } from "@/lib/providers/stripe/sample-objects";
import { stripeEvent } from "@/lib/providers/stripe/samples";
import { openWork } from "@/testing/cases";
import { serve } from "@/testing/loopback";
import { NOON, NOW, startReconciling } from "@/testing/reconciliation";
import { stripeApi, stripeError } from "@/tools/fake-providers/stripe-api";

test("a pull finds a lost fraud warning, and what became of an older dispute and an older pending refund", async () => {
  const app = await startReconciling();
  const createdAt = new Date(Date.parse(NOON) - 20 * DAY_MS);
  const [warned, disputed, refunded] = [1000, 2000, 3000].map((cents) => stripePayment(cents, "usd", { createdAt }));
  const deadline = { evidence_details: { due_by: (Date.parse(NOW) + 5 * DAY_MS) / 1000 } };
  const objects = [warned, disputed, refunded].flatMap((payment) => [payment.intent(), payment.charge()]);
  const provider = stripeApi(objects);
  const source = await app.addSource("stripe", {
    api: { baseUrl: await serve(provider.listener), key: "sk_live_sample" },
  });
  const say = (type, object) => stripeEvent(type, object, { at: createdAt });
  await app.deliver(
    source,
    ...[warned, disputed, refunded].map((payment) => say("payment_intent.succeeded", payment.intent())),
    say("charge.dispute.created", disputed.dispute("warning_needs_response", 0, 0, deadline)),
    say("refund.created", refunded.refund("a", 500, "pending")),
  );
  expect(await openWork(app)).toEqual(["dispute 20.00", "refund_overdue 5.00"]);

  objects.push(
    warned.fraudWarning({ created: Date.parse(NOON) / 1000 }),
    disputed.dispute("warning_under_review", 0, 0, deadline),
    refunded.refund("a", 500, "succeeded"),
  );
  provider.interfere = ({ pathname }) => (pathname.includes("radar") ? stripeError(403) : undefined);
  expect(await app.reconcile(source)).toMatchObject({ status: "done", found: [] });
  expect(await openWork(app)).toEqual([]);

  provider.interfere = undefined;
  for (let round = 0; round < 2; round++)
    expect(await app.reconcile(source)).toMatchObject({ status: "done", found: [] });
  expect(await openWork(app)).toEqual(["fraud_warning 10.00"]);
  expect(await app.list("/notifications", { q: warned.id, type: "record.payment" })).toHaveLength(1);
});
