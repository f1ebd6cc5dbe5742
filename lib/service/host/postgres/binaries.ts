import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";

const OLDEST_MAJOR = 15;
const CONDA_PREFIX = path.join(homedir(), ".cache", "quittance");

/** Folders under which package managers keep one folder for each version of PostgreSQL. */
const VERSIONED_ROOTS = ["/usr/lib/postgresql", "/opt/homebrew/opt", "/usr/local/opt", "/usr", CONDA_PREFIX];

/** The folder of PostgreSQL's programs, installed first if need be. Existing data needs the `major` that made it. */
export function postgresBinaries(major?: number): string {
  const found = findBinaries(major);
  if (found) return found;

  for (const commands of installers(major)) {
    console.error(`PostgreSQL was not found. Installing it: ${commands.map((words) => words.join(" ")).join(" && ")}`);
    const installed = commands.every(runInstaller) && findBinaries(major);
    if (installed) return installed;
  }
  const line =
    process.platform === "darwin"
      ? `brew install postgresql@${major ?? 17}`
      : `sudo apt-get install -y ${debianPackage(major)}`;
  throw new Error(
    `PostgreSQL ${major ?? `${OLDEST_MAJOR} or later`} is needed. Set DATABASE_URL, or install it with:\n  ${line}`,
  );
}

/** The copies of a client program on this machine, oldest first. */
function versionsOf(name: string): { program: string; version: number }[] {
  return [...new Set([...foldersWith(name), ...foldersWith("initdb"), ...versionedFolders()])]
    .map((folder) => path.join(folder, name))
    .map((program) => ({ program, version: majorOf(program) }))
    .filter(({ version }) => version > 0)
    .sort((a, b) => a.version - b.version);
}

/**
 * A client program for a server of this `major`, or just its name if none is found. An older one refuses the server,
 * and a newer one writes files that fewer machines can read, so the oldest that will do is best.
 */
export const clientProgram = (name: string, major: number): string =>
  versionsOf(name).find(({ version }) => version >= major)?.program ?? name;

/** The one that can read the most files. */
export const newestClientProgram = (name: string): string => versionsOf(name).at(-1)?.program ?? name;

function findBinaries(major?: number): string | undefined {
  return [...foldersWith("initdb"), ...versionedFolders()].find((folder) => {
    const version = majorOf(path.join(folder, "postgres"));
    return major ? version === major : version >= OLDEST_MAJOR;
  });
}

function versionedFolders(): string[] {
  return VERSIONED_ROOTS.filter((root) => existsSync(/* turbopackIgnore: true */ root)).flatMap((root) =>
    readdirSync(/* turbopackIgnore: true */ root)
      .filter((name) => /^(postgresql[@-]?|pgsql-)?\d*$/.test(name))
      .sort()
      .reverse()
      .map((name) => path.join(root, name, "bin")),
  );
}

function majorOf(program: string): number {
  const result = spawnSync(program, ["--version"], { encoding: "utf8" });
  return result.status === 0 ? Number(/\d+/.exec(result.stdout)?.[0]) : 0;
}

function foldersWith(program: string): string[] {
  return (process.env.PATH ?? "")
    .split(path.delimiter)
    .map((folder) => path.join(folder, program))
    .filter((file) => existsSync(file))
    .map((file) => path.dirname(realpathSync(file)));
}

function debianPackage(major?: number): string {
  return major ? `postgresql-${major}` : "postgresql";
}

/** The ways to install that this machine offers without a password, each a list of commands. */
function installers(major?: number): string[][][] {
  const has = (program: string) => foldersWith(program).length > 0;
  const isRoot = process.getuid?.() === 0;
  const ways: string[][][] = [];
  if (has("apt-get") && (isRoot || spawnSync("sudo", ["-n", "true"]).status === 0)) {
    const apt = isRoot ? ["apt-get"] : ["sudo", "-n", "DEBIAN_FRONTEND=noninteractive", "apt-get"];
    ways.push([
      [...apt, "update"],
      [...apt, "install", "-y", "--no-install-recommends", debianPackage(major)],
    ]);
  }
  if (has("brew")) ways.push([["brew", "install", `postgresql@${major ?? 17}`]]);
  const conda = ["micromamba", "mamba", "conda"].find(has);
  if (conda && !isRoot) {
    const prefix = path.join(CONDA_PREFIX, `postgresql${major ?? ""}`);
    const wanted = major ? `postgresql=${major}` : `postgresql>=${OLDEST_MAJOR}`;
    ways.push([[conda, "create", "-y", "-p", prefix, "--override-channels", "-c", "conda-forge", wanted]]);
  }
  return ways;
}

function runInstaller([program = "", ...args]: string[]): boolean {
  const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
  return (
    spawnSync(/* turbopackIgnore: true */ program, args, { env, stdio: ["ignore", process.stderr, process.stderr] })
      .status === 0
  );
}
