// The processor of test wallets that name no source. A charge's state follows from its top-up, so it stores nothing.
import { toDecimal } from "@/db/micros";
import type { TopUp } from "@/db/schema/wallets-top-ups";
import { DAY_MS, later, SECOND_MS } from "@/lib/kernel/durations";
import { minorUnit } from "@/lib/kernel/money/amount";
import { currencyDigits } from "@/lib/kernel/money/currencies";
import { roundUp, type Charge, type Processor } from "@/lib/providers/contract/processor";
import type { Simulation } from "./simulations";

const SETTLES_AFTER_MS = 15 * SECOND_MS;
const STATUS = { processing: "pending", succeeded: "paid", failed: "failed", canceled: "canceled" } as const;
const DECLINE = { code: "insufficient_funds", reason: "The simulated card has insufficient funds.", permanent: false };

const does = (topUp: TopUp, simulation: Simulation) => topUp.paymentMethod === simulation;

function stateOf(topUp: TopUp, now: Date): Charge["state"] {
  if (does(topUp, "declines")) return "failed";
  return does(topUp, "settles_later") && now < later(topUp.openedAt, SETTLES_AFTER_MS) ? "processing" : "succeeded";
}

function chargeOf(topUp: TopUp, now: Date, state = stateOf(topUp, now)): Charge {
  const { id: key, walletId, currency, openedAt } = topUp;
  const externalId = `sim_${key}`;
  const amount = toDecimal(topUp.amount);
  const at = now.getTime();
  return {
    externalId,
    key,
    state,
    createdAt: openedAt,
    decline: state === "failed" ? DECLINE : undefined,
    official: {
      recordId: externalId,
      type: "simulated_charge",
      record: { id: externalId, state, ...topUp.parameters },
      reading: {
        payment: {
          id: externalId,
          facts: [
            { kind: "status", status: STATUS[state], currency, amount, at, createdAt: openedAt.getTime() },
            { kind: "detail", wallet: walletId, topUpKey: key, at },
          ],
        },
      },
    },
  };
}

export const simulatedProcessor: Processor<{ now(): Date }> = {
  keyLifeMs: DAY_MS,
  chargeable: (amount, currency) => roundUp(amount, minorUnit(currencyDigits(currency))),
  parameters: ({ amount, currency, paymentMethod }) => ({ amount: toDecimal(amount), currency, paymentMethod }),
  connect: (clock) => ({
    charge: (topUp) =>
      does(topUp, "times_out")
        ? Promise.reject(new Error("The simulated processor did not answer in time."))
        : Promise.resolve(chargeOf(topUp, clock.now())),
    lookUp: (topUp) => Promise.resolve(topUp.sends > 0 ? [chargeOf(topUp, clock.now())] : []),
    cancel: (topUp) => Promise.resolve(chargeOf(topUp, clock.now(), "canceled")),
  }),
};
