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
    at: times,
    createdAt: optional(times),
  }),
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
    at: times,
  }),
);
