import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { root, run } from "./run.mjs";

function packagesOf(lockfile) {
  const file = path.join(root, lockfile);
  return existsSync(file) ? JSON.parse(readFileSync(file, "utf8")).packages : {};
}

/** npm writes its record of node_modules last, so an interrupted install also counts as missing. */
export async function installDependencies() {
  const installed = packagesOf("node_modules/.package-lock.json");
  const isMissing = ([name, wanted]) =>
    name !== "" && !wanted.optional && !wanted.devOptional && installed[name]?.version !== wanted.version;
  if (!Object.entries(packagesOf("package-lock.json")).some(isMissing)) return;

  console.error("Installing dependencies…");
  await run("npm", ["ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"], {
    stdout: process.stderr,
  });
}
