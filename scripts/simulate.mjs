import { installDependencies } from "./dependencies.mjs";
import { run } from "./run.mjs";

await installDependencies();
await run(process.execPath, ["--import", "tsx", "testing/simulation/run.ts", ...process.argv.slice(2)]);
