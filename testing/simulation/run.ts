import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { Command, InvalidArgumentError, Option } from "commander";
import { ACTIONS } from "./actions/all";
import { inventHistory, type History } from "./history";
import { provideDatabaseServer } from "./installation";
import { BLOCK } from "./model/calendar";
import { play, type Played } from "./play";
import { describe } from "./report";
import { shrink } from "./shrink";

const SAVED_IN = "test-results/simulation";
/** In so many histories every action takes effect, unless it no longer fits the API. */
const ENOUGH_FOR_EVERY_ACTION = 100;

function count(text: string): number {
  if (!/^\d{1,9}$/.test(text)) throw new InvalidArgumentError("Give a whole number.");
  return Number(text);
}

const options = new Command("npm run simulate --")
  .option("--histories <count>", "how many to play", count, 100)
  .option("--seed <number>", "the first one's; each next history has the next number", count, 0)
  .addOption(new Option("--without <actions...>", "leave these out").choices(Object.keys(ACTIONS)))
  .option("--racing", "run the worker during the steps; a failure may then not repeat")
  .option("--shrink <count>", "how many kinds of failure to shrink", count, 1)
  .option("--replay <files...>", "play saved histories, in place of seeds")
  .parse()
  .opts<{ histories: number; seed: number; without?: string[]; racing?: true; shrink: number; replay?: string[] }>();

function* blocks(): Iterable<History[]> {
  const end = options.seed + options.histories;
  for (let first = options.seed; first < end;) {
    const length = Math.min(BLOCK - (first % BLOCK), end - first);
    yield Array.from({ length }, (_, index) => inventHistory(first + index, options.without));
    first += length;
  }
}

/** Gives the file from which it can be played again. Its story is saved beside it. */
function save(played: Played): string {
  const name = `${SAVED_IN}/${played.history.seed}`;
  mkdirSync(SAVED_IN, { recursive: true });
  writeFileSync(`${name}.json`, JSON.stringify(played.history));
  writeFileSync(`${name}.txt`, `${describe(played)}\n`);
  return `${name}.json`;
}

/** Candidates are played side by side, and what is left of the history is played alone. */
async function showShrunk(kind: string, played: Played): Promise<void> {
  const fails = ({ findings }: Played) => findings.some((finding) => finding.kind === kind);
  const smallest = await shrink(played.history, async (candidates) => (await play(candidates, options)).map(fails));
  const shrunk = (await play([smallest], options)).find(fails);
  if (!shrunk) console.log("\nThis one passed when it was played again alone, so it is shown whole.");
  const shown = shrunk ?? played;
  console.log(`\n${describe(shown)}\nPlay it again with: npm run simulate -- --replay ${save(shown)}`);
}

let isInterrupted = false;
for (const signal of ["SIGINT", "SIGTERM"])
  process.on(signal, () => {
    if (!isInterrupted) console.error("Stopping after the histories in hand.");
    isInterrupted = true;
  });

async function simulate(): Promise<boolean> {
  const done = new Map(Object.keys(ACTIONS).map((action) => [action, 0]));
  const failures = new Map<string, { seeds: number[]; first: Played }>();
  let [played, failed, steps] = [0, 0, 0];
  for (const block of blocks()) {
    for (const each of await play(block, options)) {
      const { history, world, findings } = each;
      for (const action of world.done) done.set(action, (done.get(action) ?? 0) + 1);
      steps += history.steps.length;
      const kind = findings[0]?.kind;
      if (!kind) continue;
      if (!failures.has(kind)) failures.set(kind, { seeds: [], first: each });
      failures.get(kind)?.seeds.push(history.seed);
      save(each);
      failed++;
    }
    played += block.length;
    console.error(`${Math.round(performance.now() / 1000)} s: ${played} histories, ${failed} failed`);
    if (isInterrupted) break;
  }

  console.log(
    `Of ${steps} steps these took effect: ${[...done].map(([action, times]) => `${action} ${times}`).join(", ")}.`,
  );
  const idle = [...done].flatMap(([action, times]) => (times > 0 || options.without?.includes(action) ? [] : action));
  const isIdle = played >= ENOUGH_FOR_EVERY_ACTION && idle.length > 0;
  if (isIdle) console.log(`FAILED: these never took effect, so they no longer fit the API: ${idle.join(", ")}.`);
  for (const [kind, { seeds, first }] of failures)
    console.log(
      `FAILED in ${seeds.length}: ${kind}. Seeds ${seeds.slice(0, 12).join(", ")}. ${first.findings[0]?.detail}`,
    );
  for (const [kind, { first }] of [...failures].slice(0, isInterrupted ? 0 : options.shrink))
    await showShrunk(kind, first);
  if (failed === 0 && !isIdle) console.log(`PASSED: ${played} histories.`);
  return failed === 0 && !isIdle;
}

async function replay(files: string[]): Promise<boolean> {
  const played = [];
  for (const file of files) played.push(...(await play([JSON.parse(readFileSync(file, "utf8")) as History], options)));
  for (const each of played) console.log(`${describe(each)}\n${each.findings.length > 0 ? "FAILED" : "PASSED"}`);
  return played.every(({ findings }) => findings.length === 0);
}

const removeServer = await provideDatabaseServer();
try {
  if (!(await (options.replay ? replay(options.replay) : simulate()))) process.exitCode = 1;
} finally {
  await removeServer?.();
}
