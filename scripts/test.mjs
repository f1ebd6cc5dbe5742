import { run } from "./run.mjs";
import { setUp } from "./set-up.mjs";

await setUp({ whole: true });
await run("vitest", ["run"]);
await run(process.execPath, ["scripts/simulate.mjs"]);
await run("playwright", ["test"]);
