export interface Bench {
  /** The PostgreSQL server on which each side gets a database of its own. */
  serverUrl: string;
  /** A count at the scale that was asked for. */
  sized(count: number): number;
  rounds: number;
  /** The sides that were asked for, where a benchmark offers a choice. */
  sides?: string[];
  /** For what several benchmarks share. */
  atEnd(cleanUp: () => unknown): void;
}

export function percentile(values: ArrayLike<number>, fraction: number): number {
  const sorted = Float64Array.from(values).sort();
  return sorted[Math.min(sorted.length - 1, Math.floor(sorted.length * fraction))] ?? NaN;
}

export const median = (values: number[]): number => percentile(values, 0.5);

export const figure = (value: number): string => value.toLocaleString("en", { maximumSignificantDigits: 3 });

export const spread = (values: number[]): string =>
  figure(median(values)) +
  (values.length > 1 ? ` (${figure(Math.min(...values))} to ${figure(Math.max(...values))})` : "");

/** Runs the sides in turn, round after round, so that a slow minute of the machine falls on all of them. */
export async function inRounds<Side extends string, Result>(
  { rounds }: Pick<Bench, "rounds">,
  sides: Record<Side, () => Promise<Result>>,
): Promise<Record<Side, Result[]>> {
  const names = Object.keys(sides) as Side[];
  const results = Object.fromEntries(names.map((name) => [name, [] as Result[]])) as Record<Side, Result[]>;
  for (let round = 0; round < rounds; round++) for (const name of names) results[name].push(await sides[name]());
  return results;
}

/** Prints each side's median and range, and the ratio of the first side to each other one, round by round. */
export function report(measure: string, sides: Record<string, number[]>): void {
  const [ours = []] = Object.values(sides);
  console.log(`\n${measure}`);
  for (const [name, values] of Object.entries(sides)) {
    const ratio = values === ours ? "" : `ratio ${spread(values.map((value, round) => (ours[round] ?? NaN) / value))}`;
    console.log(`  ${name.padEnd(38)}${spread(values).padEnd(30)}${ratio}`.trimEnd());
  }
}

/** One figure out of each side's results. */
export const column = <Result>(sides: Record<string, Result[]>, pick: (result: Result) => number) =>
  Object.fromEntries(Object.entries(sides).map(([side, results]) => [side, results.map(pick)]));

export async function secondsOf(work: () => Promise<unknown>): Promise<number> {
  const started = performance.now();
  await work();
  return (performance.now() - started) / 1000;
}
