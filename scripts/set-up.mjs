// Brings a checkout up to date, doing only what is stale. Until dependencies are installed it may import only Node.
import { lstatSync, mkdirSync, readdirSync, readlinkSync, rmSync, writeFileSync, existsSync } from "node:fs";
import path from "node:path";
import { withFolderLock } from "../lib/kernel/folder-lock.mjs";
import { installDependencies } from "./dependencies.mjs";
import { fingerprint, readStamp, sourceFiles, writeStamp } from "./fingerprint.mjs";
import { root, run } from "./run.mjs";

const TOOLCHAIN = ["package.json", "package-lock.json", "tsconfig.json", "scripts/set-up.mjs"];
const NEXT_FILES = [
  "instrumentation.ts",
  "instrumentation-client.ts",
  "next.config.js",
  "postcss.config.mjs",
  "proxy.ts",
];
const BUNDLING = { absWorkingDir: root, bundle: true, packages: "external", format: "esm", platform: "node" };

/**
 * The packaged server answers /api itself, so for it a change to server code leaves the pages as they are.
 * `whole` also brings up to date what it does without: the copies of those routes that plain `next start` serves, and
 * the client that the package exports.
 */
export async function setUp({ whole }) {
  await withFolderLock(root, async () => {
    await installDependencies();
    await buildCommand();
    if (whole) await updateClient();
    await buildNext(whole);
  });
}

async function buildCommand() {
  const current = fingerprint([...TOOLCHAIN, ...sourceFiles("cli", "tools", "server", "lib", "db")]);
  if (readStamp("dist").includes(current)) return;
  const { build } = await import("esbuild");
  rmSync(path.join(root, "dist"), { recursive: true, force: true });
  await build({ ...BUNDLING, entryPoints: ["cli/main.ts"], outdir: "dist", splitting: true, target: "node20" });
  writeStamp("dist", current);
}

/** A change to the operations rebuilds the command, which empties this folder too. */
async function updateClient() {
  const current = fingerprint(["scripts/build-client.mjs"]);
  if (readStamp("dist/client").includes(current)) return;
  const { buildClient } = await import("./build-client.mjs");
  await buildClient(path.join(root, "dist", "client"));
  writeStamp("dist/client", current);
}

async function buildNext(whole) {
  const common = [...TOOLCHAIN, ...NEXT_FILES, ...sourceFiles("app", "components", "public")];
  const everything = fingerprint([...common, ...sourceFiles("server", "lib", "db")]);
  const built = readStamp(".next");
  if (built.includes(everything)) return;
  const pages = fingerprint([...common, ...(await importedByPages())]);
  if (!whole && built.includes(pages)) return;

  console.error("Building the dashboard…");
  await run("next", ["build"], { env: { NODE_ENV: "production" }, stdout: "ignore" });
  replaceLinkedPackages();
  writeStamp(".next", everything, pages);
}

async function importedByPages() {
  const { build } = await import("esbuild");
  const pages = sourceFiles("app").filter((file) => /\.tsx?$/.test(file) && !file.startsWith("app/api/"));
  const entryPoints = [...pages, "proxy.ts"];
  const options = { entryPoints, outdir: "dist", splitting: true, write: false, metafile: true, external: ["*.css"] };
  return Object.keys((await build({ ...BUNDLING, ...options })).metafile.inputs);
}

/** Next reaches the packages that it does not bundle through links, which `npm pack` drops. */
function replaceLinkedPackages() {
  const folder = path.join(root, ".next", "node_modules");
  for (const name of existsSync(folder) ? readdirSync(folder) : []) {
    const link = path.join(folder, name);
    if (!lstatSync(link).isSymbolicLink()) continue;
    const target = readlinkSync(link).split("node_modules/").at(-1);
    rmSync(link);
    mkdirSync(link);
    writeFileSync(path.join(link, "index.js"), `module.exports = require(${JSON.stringify(target)});\n`);
  }
}
