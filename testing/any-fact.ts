import fc from "fast-check";

const amounts = fc.constantFrom("0", "5", "10", "30.5");
const times = fc.constantFrom(1000, 2000, 3000);
const optional = (arbitrary) => fc.option(arbitrary, { nil: undefined });
const rarely = (value) => fc.constantFrom(undefined, undefined, undefined, value);

/** From so few values that facts often tie or contradict each other. */
export const anyFact = fc.oneof(
  fc.record({
    kind: fc.constant("status"),
    status: fc.constantFrom("pending", "failed", "authorized", "expired", "canceled", "paid"),
    currency: fc.constantFrom("EUR", "PLN"),
    amount: amounts,
    received: optional(amounts),
    released: optional(amounts),
    weight: fc.constantFrom(0, 1, 2),
    at: times,
    asOf: optional(times),
    dueBy: optional(times),
    takesBack: rarely(true),
    early: rarely(true),
  }),
  fc.record({
    kind: fc.constantFrom("capture", "refund", "dispute", "fee"),
    id: fc.constantFrom("a", "b", ""),
    amount: amounts,
    currency: optional(fc.constantFrom("EUR", "PLN")),
    moved: fc.boolean(),
    stage: fc.constantFrom(0, 1),
    follows: optional(fc.constant(true)),
    standsIn: rarely({ until: 2000, besides: [] }),
    state: optional(fc.constantFrom("pending", "failed", "succeeded", "needs_response", "won")),
    progress: rarely(1),
    reason: optional(fc.constantFrom("x", "y")),
    respondBy: optional(times),
    at: times,
    createdAt: optional(times),
  }),
  fc.record({ kind: fc.constant("fraud_warning"), id: fc.constantFrom("a", "b"), ended: rarely(true), at: times }),
  fc.record({
    kind: fc.constant("refund_total"),
    amount: amounts,
    at: times,
    fellBy: optional(amounts),
    asOf: optional(times),
    coversUntil: optional(times),
    movedAt: optional(times),
  }),
  fc.record({
    kind: fc.constant("detail"),
    reference: fc.constantFrom("x", "y"),
    referenceRank: fc.constantFrom(0, 1),
    metadata: optional(fc.dictionary(fc.constantFrom("a", "b"), fc.constantFrom("1", "2"), { noNullPrototype: true })),
    method: optional(fc.constantFrom({ type: "card" }, { type: "blik" }, { type: "card", last4: "4242" })),
    failure: optional(fc.constantFrom({ code: "lost" }, { code: "late" })),
    at: times,
  }),
);
