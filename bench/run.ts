import { cpus, totalmem } from "node:os";
import { parseArgs } from "node:util";
import { createScratchCluster } from "@/tools/scratch/cluster";
import type { Bench } from "./support/bench";

const BENCHMARKS = [
  "intake",
  "latency",
  "outbox",
  "debits",
  "invoices",
  "reconciliation",
  "bank",
  "journal",
  "replay",
  "memory",
  "footprint",
  "pages",
  "browser",
  "stored",
  "verify",
];

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    scale: { type: "string", default: "1" },
    rounds: { type: "string", default: "3" },
    sides: { type: "string" },
    server: { type: "string" },
  },
});
const unknown = positionals.find((name) => !BENCHMARKS.includes(name));
if (unknown) throw new Error(`There is no benchmark "${unknown}". There are: ${BENCHMARKS.join(", ")}.`);

// The same private cluster that `npm start` runs, with fsync and synchronous commit on.
const cluster = values.server ? undefined : await createScratchCluster();
const cleanUps: (() => unknown)[] = [];
const bench: Bench = {
  atEnd: (cleanUp) => cleanUps.push(cleanUp),
  serverUrl: cluster?.databaseUrl ?? values.server ?? "",
  rounds: Number(values.rounds),
  sides: values.sides?.split(","),
  sized: (count) => Math.max(1, Math.round(count * Number(values.scale))),
};
console.log(
  `${cpus().length} cores (${process.arch}), ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.version}.`,
);
console.log(`Median (and range) of ${bench.rounds} rounds, at scale ${values.scale}.`);
try {
  for (const name of positionals.length > 0 ? positionals : BENCHMARKS) {
    const benchmark = (await import(`./${name}.ts`)) as { run(bench: Bench): Promise<void> };
    const started = performance.now();
    await benchmark.run(bench);
    console.log(`\n(${name} took ${Math.round((performance.now() - started) / 1000)} s)`);
  }
} finally {
  for (const cleanUp of cleanUps) await cleanUp();
  await cluster?.remove();
}
