// The `quittance` command in a checkout: installs and builds what is stale, then runs it in this process.
import { setUp } from "./set-up.mjs";

await setUp({ whole: false });
await import("../bin/quittance.mjs");
