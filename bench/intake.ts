// Notifications received and applied per second, beside job queues that do the same writes.
import assert from "node:assert/strict";
import { inRounds, report, type Bench } from "./support/bench";
import { sendPayments, withSide, type Side } from "./support/intake-sides";
import { addEndpoint, delivered, startReceiver } from "./support/receiver";

/** The same kind of traffic for all, but more of it for the quick side, so that every side runs for seconds. */
const PAYMENTS = { paymentic: 18_000, stripe: 12_000 };
const SLOW_SIDES_SHARE = 1 / 8;

const perSecond = (bench: Bench, side: Side, provider: string, payments: number) => () =>
  withSide(bench, side, provider, async (scratch, shop) => (await sendPayments(scratch, shop, payments)).perSecond);

/** The clock stops when the last message is acknowledged and its attempt stored. */
const wholePath = (bench: Bench, payments: number) => () =>
  withSide(bench, "Quittance", "paymentic", async (scratch, shop) => {
    const { url, arrivals, close } = await startReceiver();
    await addEndpoint(scratch, url);
    const { perSecond } = await sendPayments(scratch, shop, payments, { andThen: () => delivered(scratch) });
    close();
    const [written] = await scratch.sql`select count(*)::int from messages`;
    assert.ok(arrivals.size >= payments);
    assert.equal(arrivals.size, written?.count);
    return perSecond;
  });

export async function run(bench: Bench): Promise<void> {
  for (const provider of ["paymentic", "stripe"] as const) {
    const payments = bench.sized(PAYMENTS[provider]);
    const slow = (side: Side) => ({ [side]: perSecond(bench, side, provider, Math.ceil(payments * SLOW_SIDES_SHARE)) });
    report(
      `Received and applied per second, ${provider} bodies`,
      await inRounds<string, number>(bench, {
        Quittance: perSecond(bench, "Quittance", provider, payments),
        ...slow("graphile-worker"),
        ...slow("pg-boss"),
        ...(provider === "paymentic" && {
          ...slow("pg-boss in batches"),
          ...slow("Quittance under next start"),
          "Quittance, delivering to an endpoint": wholePath(bench, payments),
        }),
      }),
    );
  }
}
