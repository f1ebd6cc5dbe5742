import path from "node:path";
import { root } from "./run.mjs";
import { setUp } from "./set-up.mjs";

// npm prepares a git URL with an install that inherits --global, and so overwrites the package that it is unpacking.
if (process.env.npm_config_global === "true" && path.basename(root).startsWith("git-clone")) {
  console.error("npm cannot build a git URL globally. Run `npm pack <url>`, then `npm install -g` the tarball.");
  process.exit(1);
}

await setUp({ whole: true });
