const EXAMPLES_KEPT = 5;

export type FindingKind =
  "lost" | "doubled" | "out of order" | "wrong" | "stuck" | "stalled" | "crashed" | "unverified";

/** What went wrong, counted by kind, with a few examples of each. */
export class Findings {
  readonly byKind: Partial<Record<FindingKind, { count: number; examples: string[] }>> = {};

  add(kind: FindingKind, example: string): void {
    const found = (this.byKind[kind] ??= { count: 0, examples: [] });
    if (found.count++ < EXAMPLES_KEPT) found.examples.push(example);
  }

  /** Too little is a loss, and too much is a doubling. */
  compare(what: string, actual: number, expected: number): void {
    if (actual !== expected) this.add(actual < expected ? "lost" : "doubled", `${what} is ${actual}, not ${expected}`);
  }
}

export const centsOf = (amount: string): number => Math.round(Number(amount) * 100);

export const amountOf = (cents: number): string => (cents / 100).toFixed(2);
