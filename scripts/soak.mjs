import { run } from "./run.mjs";
import { setUp } from "./set-up.mjs";

await setUp({ whole: false });
await run(process.execPath, ["--import", "tsx", "e2e/soak/run.ts", ...process.argv.slice(2)]);
