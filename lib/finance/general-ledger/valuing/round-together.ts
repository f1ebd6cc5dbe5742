// Rounding each flow by itself would let an account with many flows drift by several cents. So they are rounded together.
import type { Micros } from "@/db/micros";

export interface Roundable {
  /** Each side as a path from the widest group of balances to the narrowest, such as account, currency and source. */
  debit: string[];
  credit: string[];
  exact: Micros;
  /** What it was rounded to before, if it has not moved since. It stays there where it can. */
  resting?: Micros;
}

interface Edge {
  from: string;
  to: string;
  value: Micros;
  /** Above zero if it would sooner be rounded up, and the more so the larger. */
  leaning: bigint;
}

const RESTING_WEIGHT = 100n;

/** The flows, and an edge from each group to the wider one with its balance, so that what enters a node also leaves it. */
function networkOf(flows: Roundable[], excessOf: (value: Micros) => Micros, unit: Micros): Edge[] {
  const groups = new Map<string, Edge>();
  function add(path: string[], change: Micros): string {
    return path.reduce((wider, step) => {
      const from = `${wider}/${step}`;
      const edge = groups.get(from) ?? { from, to: wider, value: 0n, leaning: 0n };
      groups.set(from, { ...edge, value: edge.value + change });
      return from;
    }, "");
  }
  const edges = flows.map(({ debit, credit, exact, resting }): Edge => {
    const toNearest = 2n * excessOf(exact) - unit + (exact > 0n ? 1n : -1n);
    const leaning = resting === undefined ? toNearest : (resting > exact ? unit : -unit) * RESTING_WEIGHT;
    return { from: add(credit, -exact), to: add(debit, exact), value: exact, leaning };
  });
  return [...edges, ...groups.values()];
}

/** A node that has one edge with a fraction has a second, since its edges add up to nothing. So a walk must close. */
function findCycle(edges: Edge[], first: Edge): { edge: Edge; sign: bigint }[] {
  const steps: { at: string; edge: Edge; sign: bigint }[] = [];
  for (let at = first.from; ;) {
    const start = steps.findIndex((step) => step.at === at);
    if (start >= 0) return steps.slice(start);
    const edge = edges.find((edge) => edge !== steps.at(-1)?.edge && (edge.from === at || edge.to === at));
    if (!edge) throw new Error(`the flows do not balance at ${at}`);
    steps.push({ at, edge, sign: edge.from === at ? 1n : -1n });
    at = edge.from === at ? edge.to : edge.from;
  }
}

/**
 * Rounds each flow up or down to `unit`, so that it and every group's balance end less than one unit from their exact
 * values. Whatever is whole stays as it is. Fractions are pushed round a cycle, which changes no node's sum, until one
 * more edge is whole.
 */
export function roundTogether(flows: Roundable[], unit: Micros): Micros[] {
  const excessOf = (value: Micros) => ((value % unit) + unit) % unit;
  const edges = networkOf(flows, excessOf, unit);
  for (let open = edges; ;) {
    open = open.filter(({ value }) => excessOf(value) !== 0n);
    if (!open[0]) return edges.slice(0, flows.length).map(({ value }) => value);
    const cycle = findCycle(open, open[0]);
    const direction = cycle.reduce((sum, { edge, sign }) => sum + sign * edge.leaning, 0n) >= 0n ? 1n : -1n;
    const room = cycle.map(({ edge, sign }) => excessOf(-direction * sign * edge.value));
    const push = room.reduce((least, each) => (each < least ? each : least));
    for (const { edge, sign } of cycle) edge.value += direction * sign * push;
  }
}
