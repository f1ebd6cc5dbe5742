import { writeFileSync } from "node:fs";
import { loadavg } from "node:os";
import { Command, InvalidArgumentError, Option } from "commander";
import { GUARDS, type GuardName } from "./guards";
import { SHORT_RUN, soak, trialNotifications, type SoakResult } from "./soak";
import { TRIALS, type TrialName } from "./stalls/trials";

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
  .addOption(
    new Option("--stalls [trials...]", "a run for each fault that never ends; all if none is named").choices(
      Object.keys(TRIALS),
    ),
  )
  .option("--size <times>", "how many times its usual size each of those is", count, 1)
  .option("--log <file>", "keep the processes' warnings and errors")
  .parse()
  .opts<
    typeof SHORT_RUN & {
      pgbouncer?: boolean;
      without?: string[];
      stalls?: TrialName[] | true;
      size: number;
      log?: string;
    }
  >();

const figure = (value: number) => value.toLocaleString("en").padStart(11);

function print({ seconds, traffic, faults, recovered, measured, findings }: SoakResult, trial?: TrialName): void {
  const title = trial ? `${trial} at size ${options.size}, seed` : "Seed";
  const load = loadavg()[0].toFixed(1);
  console.log(`${title} ${options.seed}${options.pgbouncer ? ", through PgBouncer" : ""}, ${seconds} s, load ${load}`);
  for (const [name, value] of Object.entries(trial ? measured : { ...traffic, ...recovered, ...measured }))
    console.log(`${figure(value)}  ${name}`);
  const sum = (field: "made" | "hit") => Object.values(faults).reduce((all, each) => all + each[field], 0);
  for (const [name, { made, hit }] of [
    ...Object.entries(faults).sort(),
    ["faults", { made: sum("made"), hit: sum("hit") }] as const,
  ])
    if (made > 0) console.log(`${figure(made)}  ${name} (${hit} hit work in flight)`);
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
const trials = options.stalls === true ? (Object.keys(TRIALS) as TrialName[]) : options.stalls;
const runs: { without?: GuardName; trial?: TrialName }[] = guards?.map((without) => ({
  without,
  trial: GUARDS[without].trial,
})) ??
  trials?.map((trial) => ({ trial })) ?? [{}];
for (const { without, trial } of runs) {
  const notifications = trial ? trialNotifications(options.size) : options.notifications;
  const result = await soak({ ...options, notifications, without, trial, onProgress }, interruption.signal);
  if (options.log) writeFileSync(options.log, result.log);
  print(result, trial);
  const kinds = Object.keys(result.findings);
  const passed = without ? GUARDS[without].shows.some((kind) => kinds.includes(kind)) : kinds.length === 0;
  if (without) console.log(`${passed ? "NOTICED" : "MISSED"}: ${GUARDS[without].removal}\n`);
  else
    console.log(
      passed
        ? "PASSED: none lost, none doubled, nothing stalled, no message out of order, and the books verify."
        : "FAILED",
    );
  if (!passed) process.exitCode = 1;
}
