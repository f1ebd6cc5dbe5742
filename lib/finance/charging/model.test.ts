import fc from "fast-check";
import { expect, test } from "vitest";
import { toDecimal, toMicros } from "@/db/micros";
import { MINUTE_MS } from "@/lib/kernel/durations";
import { expectWalletsToAddUp, startWithProcessor } from "@/testing/wallets";
import { advanceDueTopUps } from "./duties";

const [FLOOR, TARGET, CENT] = ["20", "100", "0.01"].map(toMicros);

/** The rules with no processor in them: a crossing asks for one amount, and its confirmation adds that amount. */
class Model {
  balance = TARGET;
  asked = [];
  open = false;

  ask() {
    if (this.open) return;
    const cents = (TARGET - this.balance + CENT - 1n) / CENT;
    this.asked.push(Math.max(Number(cents), 50));
    this.open = true;
  }

  debit(amount) {
    const accepted = amount <= this.balance;
    if (accepted) this.balance -= amount;
    if (accepted ? this.balance <= FLOOR : amount <= TARGET) this.ask();
    return accepted;
  }

  confirm() {
    this.balance += BigInt(this.asked.at(-1)) * CENT;
    this.open = false;
    if (this.balance <= FLOOR) this.ask();
  }
}

const step = fc.oneof(
  {
    weight: 4,
    arbitrary: fc.record({ debit: fc.bigInt(10_000_000n, 105_000_000n), copies: fc.integer({ min: 1, max: 3 }) }),
  },
  {
    weight: 4,
    arbitrary: fc.record({
      workers: fc.constantFrom("succeeded", "processing", "dropped", "error500", "lost"),
      blind: fc.boolean(),
    }),
  },
  { weight: 2, arbitrary: fc.record({ notify: fc.nat() }) },
  { weight: 2, arbitrary: fc.constant({ inbox: true }) },
);

test(
  "each crossing is one charge and one credit, in any order of debits, faults and notifications",
  { timeout: 120_000 },
  async () => {
    const { app, stripe, source, newWallet } = await startWithProcessor();
    const contexts = [app.ctx, app.newContext()];
    const { signal } = new AbortController();
    let crossings = 0;

    async function run(steps) {
      const customer = `cus_${crypto.randomUUID()}`;
      const wallet = await newWallet("100", { customer, dailyCap: "100000", monthlyCap: "100000" });
      const model = new Model();
      const intents = () => stripe.intents.filter((intent) => intent.customer === customer);

      async function take({ debit, copies, workers, blind, notify }) {
        if (debit) {
          const key = crypto.randomUUID();
          const replies = await Promise.all(
            Array.from({ length: copies }, () => wallet.post("debits", toDecimal(debit), { key })),
          );
          expect(new Set(replies.map(({ status }) => status))).toEqual(new Set([model.debit(debit) ? 200 : 402]));
        } else if (workers) {
          Object.assign(stripe.controls, { outcome: workers, down: blind ? ["retrieve"] : [] });
          app.clock.advance(5 * MINUTE_MS);
          await Promise.all(contexts.map((ctx) => advanceDueTopUps(ctx, signal)));
        } else {
          const intent = intents()[notify % intents().length];
          if (intent) await app.deliver(source, stripe.eventOf(stripe.succeed(intent)), stripe.eventOf(intent));
          await app.drainInbox();
          const index = model.asked.length - 1;
          const settled = (await wallet.topUps())[index]?.status === "settled";
          // Only a charge that succeeded may settle, and one whose notification came must.
          if (settled) expect(intents()[index].status).toBe("succeeded");
          if (intent && intent === intents()[index]) expect(settled).toBe(true);
          if (settled && model.open) model.confirm();
        }
        expect(toMicros((await wallet.read()).balance)).toBe(model.balance);
        expect(intents().map(({ amount }) => amount)).toEqual(model.asked.slice(0, intents().length));
        expect(intents().length).toBeGreaterThanOrEqual(model.asked.length - Number(model.open));
      }

      for (const one of steps) await take(one);
      for (let round = 0; model.open && round < 20; round++) {
        await take({ workers: "succeeded" });
        await take({ notify: model.asked.length - 1 });
      }
      const keys = (await wallet.topUps()).map(({ key }) => key);
      expect([model.open, keys.length]).toEqual([false, model.asked.length]);
      expect(intents().map(({ metadata }) => metadata.quittance_top_up)).toEqual(keys);
      expect((await wallet.entries()).filter(({ kind }) => kind === "top_up").map(({ topUpKey }) => topUpKey)).toEqual(
        keys,
      );
      crossings += keys.length;
    }

    await fc.assert(fc.asyncProperty(fc.array(step, { minLength: 40, maxLength: 50 }), run), {
      seed: 6,
      numRuns: 6,
      endOnFailure: true,
      unbiased: true,
    });
    expect(crossings).toBeGreaterThan(15);
    await expectWalletsToAddUp(app.sql);
  },
);
