// A provider that Quittance knows only through a mapping, and the mistakes that a person can make in one.
import { happenedAt } from "../model/calendar";
import { CURRENCY, type Event } from "../model/truth";
import { SECRET, type Provider } from "./provider";

export const MISTAKES = ["unit", "begun is paid", "refund type", "event id", "no test mark", "missing word"] as const;
export type Mistake = (typeof MISTAKES)[number];

export function mappingWith(mistake?: Mistake) {
  const money = { paymentId: "charge", amount: "cents", currency: `=${CURRENCY}`, status: "state", unit: "minor" };
  const part = { ...money, id: "part", statuses: { done: "moved", undone: "undone" } };
  return {
    verify: { method: "token", header: "x-token" },
    delivery: {
      id: [mistake === "event id" ? "charge" : "id"],
      type: "type",
      time: "at",
      testWhen: mistake === "no test mark" ? undefined : { path: "live", is: ["no"] },
      retryHours: 12,
    },
    rules: [
      {
        ...money,
        kind: "payment",
        types: ["charge"],
        unit: mistake === "unit" ? "major" : "minor",
        statuses: {
          open: mistake === "begun is paid" ? "paid" : "pending",
          cleared: mistake === "missing word" ? undefined : "paid",
          bounced: "failed",
        },
        fee: "fee",
        reference: "order",
        wallet: "wallet",
      },
      { ...part, kind: "refund", types: [mistake === "refund type" ? "refnud" : "refund"] },
      { ...part, kind: "dispute", types: ["dispute"] },
    ],
  };
}

function stateOf({ type, payment }: Event): string {
  const ended = payment.outcome === "failed" ? "bounced" : "cleared";
  return { begun: "open", ended, restated: ended, moved: "done", undone: "undone" }[type];
}

export const mapped: Provider = {
  source: () => ({ provider: "configurable", settings: { mapping: mappingWith() } }),

  notify(world, event, id, amount) {
    const { payment, part, type, tick } = event;
    const body = {
      id,
      type: part?.kind ?? "charge",
      at: happenedAt(tick),
      live: payment.outcome === "test" ? "no" : "yes",
      charge: payment.name,
      part: part?.name,
      state: stateOf(event),
      cents: amount,
      fee: type === "ended" && payment.notifiesFee && payment.fee > 0 ? payment.fee : undefined,
      order: world.orderOf(payment),
      wallet: world.reference(payment.wallet),
    };
    return { headers: { "x-token": SECRET }, body: JSON.stringify(body) };
  },
};
