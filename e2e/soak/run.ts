import { writeFileSync } from "node:fs";
import { Command, InvalidArgumentError, Option } from "commander";
import { GUARDS, type GuardName } from "./guards";
import { SHORT_RUN, soak, type SoakResult } from "./soak";

function count(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError("Give a whole number.");
  return Number(text);
}

const options = new Command("npm run soak --")
  .option("--seed <text>", "fixes the traffic and the faults", SHORT_RUN.seed)
  .option("--notifications <count>", "distinct ones; repeats come on top", count, SHORT_RUN.notifications)
  .option("--faults <count>", "spread evenly over them", count, SHORT_RUN.faults)
  .option("--pgbouncer", "go through PgBouncer in transaction mode")
  .addOption(
    new Option("--without <guards...>", "a run without each; the soak must notice").choices([
      ...Object.keys(GUARDS),
      "each",
    ]),
  )
  .option("--log <file>", "keep the processes' warnings and errors")
  .parse()
  .opts<typeof SHORT_RUN & { pgbouncer?: boolean; without?: string[]; log?: string }>();

const figure = (value: number) => value.toLocaleString("en").padStart(11);

function print({ seconds, traffic, faults, recovered, findings }: SoakResult): void {
  console.log(`Seed ${options.seed}${options.pgbouncer ? ", through PgBouncer" : ""}, ${seconds} s`);
  for (const [name, value] of Object.entries({ ...traffic, ...recovered })) console.log(`${figure(value)}  ${name}`);
  const sum = (field: "made" | "hit") => Object.values(faults).reduce((all, each) => all + each[field], 0);
  for (const [name, { made, hit }] of [
    ...Object.entries(faults).sort(),
    ["faults", { made: sum("made"), hit: sum("hit") }] as const,
  ])
    console.log(`${figure(made)}  ${name} (${hit} hit work in flight)`);
  for (const [kind, { count, examples }] of Object.entries(findings))
    console.log(
      `${figure(count)}  ${kind.toUpperCase()}\n${examples.map((each) => `             ${each}`).join("\n")}`,
    );
}

const interruption = new AbortController();
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => interruption.abort(new Error("Interrupted.")));

let shownAt = 0;
function onProgress(line: string): void {
  if (line.includes("{") && performance.now() - shownAt < 5000) return;
  shownAt = performance.now();
  console.error(`${Math.round(shownAt / 1000)} s, ${line}`);
}

const guards = (options.without?.includes("each") ? Object.keys(GUARDS) : options.without) as GuardName[] | undefined;
for (const without of guards ?? [undefined]) {
  const result = await soak({ ...options, without, onProgress }, interruption.signal);
  if (options.log) writeFileSync(options.log, result.log);
  print(result);
  const kinds = Object.keys(result.findings);
  const passed = without ? GUARDS[without].shows.some((kind) => kinds.includes(kind)) : kinds.length === 0;
  if (without) console.log(`${passed ? "NOTICED" : "MISSED"}: ${GUARDS[without].removal}\n`);
  else
    console.log(passed ? "PASSED: none lost, none doubled, no message out of order, and the books verify." : "FAILED");
  if (!passed) process.exitCode = 1;
}
