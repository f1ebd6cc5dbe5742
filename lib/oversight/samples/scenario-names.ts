export const SCENARIOS = [
  "paid",
  "failed",
  "refund",
  "partial-refund",
  "dispute",
  "dispute-won",
  "late-failure",
  "out-of-order",
  "repeat",
] as const;

export type Scenario = (typeof SCENARIOS)[number];
