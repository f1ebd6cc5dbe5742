import { run } from "./run.mjs";
import { setUp } from "./set-up.mjs";

await setUp({ nextRoutes: true });
await run("vitest", ["run"]);
await run("playwright", ["test"]);
