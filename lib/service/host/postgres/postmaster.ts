// The PostgreSQL server process of a private cluster. Callers hold the data folder's lock.
import { spawn, spawnSync, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { connect } from "node:net";
import { totalmem } from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { postgresBinaries } from "./binaries";

export const SOCKET_NAME = ".s.PGSQL.5432";

const POLL_MS = 25;
const MIB = 2 ** 20;
const MAX_LOG_BYTES = 16 * MIB;

function configuration(cluster: string): Record<string, string> {
  const memoryMib = Math.min(totalmem(), process.constrainedMemory() || Infinity) / MIB;
  return {
    cluster_name: clusterName(cluster),
    // No TCP: the only way in is a socket inside a folder that other users cannot enter.
    listen_addresses: "",
    unix_socket_directories: ".",
    unix_socket_permissions: "0700",
    port: "5432",
    // An acknowledgement promises that the notification is on disk.
    fsync: "on",
    synchronous_commit: "on",
    full_page_writes: "on",
    // Compiling costs more than any of these short queries takes.
    jit: "off",
    max_connections: "200",
    shared_buffers: `${Math.round(Math.min(memoryMib / 8, 2048))}MB`,
    effective_cache_size: `${Math.round(memoryMib / 2)}MB`,
    work_mem: "16MB",
    maintenance_work_mem: "128MB",
    max_wal_size: "4GB",
    checkpoint_timeout: "10min",
    random_page_cost: "1.1",
    autovacuum_naptime: "15s",
    timezone: "UTC",
    // The detail of an error quotes the failing row.
    log_error_verbosity: "terse",
  };
}

function clusterBinaries(cluster: string): string {
  return postgresBinaries(Number(fs.readFileSync(path.join(cluster, "PG_VERSION"), "utf8")));
}

/** Builds the cluster beside its place and then moves it in, so that an interrupted first start leaves no half. */
export async function createCluster(cluster: string): Promise<void> {
  const initdb = path.join(postgresBinaries(), "initdb");
  const draft = fs.mkdtempSync(`${cluster}-new-`);
  try {
    if (process.getuid?.() === 0) fs.chownSync(draft, serviceAccount("-u"), serviceAccount("-g"));
    const letters = process.platform === "darwin" ? "en_US.UTF-8" : "C.UTF-8";
    const options = ["--username=postgres", "--auth-local=trust", "--auth-host=reject", "--data-checksums"];
    const child = runAsOwner(initdb, draft, [...options, "--encoding=UTF8", "--locale=C", `--lc-ctype=${letters}`]);
    await once(child, "exit");
    if (child.exitCode !== 0) throw failure("could not create its data", cluster);
    fs.renameSync(draft, cluster);
  } finally {
    fs.rmSync(draft, { recursive: true, force: true });
  }
}

/** Returns once the cluster accepts connections, whether it was running, stopped or had crashed. */
export async function startPostmaster(cluster: string): Promise<void> {
  let child: ChildProcess | undefined;
  for (;;) {
    const running = runningPostmaster(cluster);
    if (running?.status === "ready") return;
    if (child && (child.exitCode !== null || child.signalCode !== null)) {
      // The backends of a killed server take a moment to notice, and no new one may start until they have.
      if (!logTail(cluster, 2).includes("is still in use")) throw failure("did not start", cluster);
      child = undefined;
    }
    if (!running && !child) {
      await refuseIfAnswering(cluster);
      for (const stale of ["postmaster.pid", `${SOCKET_NAME}.lock`]) {
        fs.rmSync(path.join(cluster, stale), { force: true });
      }
      const settings = Object.entries(configuration(cluster)).map(([name, value]) => `--${name}=${value}`);
      child = runAsOwner(path.join(clusterBinaries(cluster), "postgres"), cluster, settings);
      child.unref();
    }
    await sleep(POLL_MS);
  }
}

/** A server that this process cannot see, as in another container, must not lose its lock file. */
async function refuseIfAnswering(cluster: string): Promise<void> {
  const socket = connect(path.join(cluster, SOCKET_NAME));
  const answers = await once(socket, "connect").then(
    () => true,
    () => false,
  );
  socket.destroy();
  if (answers) throw new Error(`Another PostgreSQL server is using ${cluster}. Stop it, or set DATABASE_URL.`);
}

export async function stopPostmaster(cluster: string): Promise<void> {
  const running = runningPostmaster(cluster);
  if (running) process.kill(running.pid, "SIGINT");
  while (runningPostmaster(cluster)) await sleep(POLL_MS);
}

export function runningPostmaster(cluster: string): { pid: number; status?: string } | undefined {
  const lines = readIfPresent(path.join(cluster, "postmaster.pid")).split("\n");
  const pid = Number(lines[0]);
  if (!pid) return undefined;
  // After a crash the id may belong to another program, or to a process that is dead but not yet reaped.
  const command =
    process.platform === "linux"
      ? readIfPresent(`/proc/${pid}/cmdline`)
      : spawnSync("ps", ["-ww", "-o", "command=", "-p", String(pid)], { encoding: "utf8" }).stdout;
  return command.includes(clusterName(cluster)) ? { pid, status: lines[7]?.trim() } : undefined;
}

/** Marks the server's command line, and stays the same if the folder is moved while it runs. */
function clusterName(cluster: string): string {
  return `quittance-${fs.statSync(cluster).ino}-data`;
}

function readIfPresent(file: string): string {
  try {
    return fs.readFileSync(file, "utf8");
  } catch (error) {
    if (error instanceof Error && "code" in error && ["ENOENT", "ESRCH"].includes(String(error.code))) return "";
    throw error;
  }
}

/** PostgreSQL refuses to run as root. */
function serviceAccount(flag: "-u" | "-g"): number {
  for (const user of ["postgres", "nobody"]) {
    const result = spawnSync("id", [flag, user], { encoding: "utf8" });
    if (result.status === 0) return Number(result.stdout);
  }
  throw new Error("PostgreSQL cannot run as root, and this machine has no user named postgres or nobody.");
}

function runAsOwner(program: string, cluster: string, args: string[]): ChildProcess {
  const { uid, gid } = fs.statSync(cluster);
  const isRoot = process.getuid?.() === 0;
  const logSize = fs.statSync(logFile(cluster), { throwIfNoEntry: false })?.size ?? 0;
  const log = fs.openSync(logFile(cluster), logSize > MAX_LOG_BYTES ? "w" : "a", 0o600);
  const folder = fs.openSync(cluster, "r");
  try {
    // The service account may not pass through root's folders, so it is handed the cluster already open.
    return spawn(program, ["-D", isRoot && process.platform === "linux" ? "/proc/self/fd/3" : cluster, ...args], {
      ...(isRoot && { uid, gid }),
      cwd: "/",
      env: { NODE_ENV: "production", PATH: process.env.PATH, LC_ALL: "C" },
      stdio: ["ignore", log, log, folder],
      // Ctrl-C must not reach it: requests still in flight need it while they drain.
      detached: true,
    });
  } finally {
    fs.closeSync(log);
    fs.closeSync(folder);
  }
}

function logFile(cluster: string): string {
  return path.join(path.dirname(cluster), "postgres.log");
}

function logTail(cluster: string, lines: number): string {
  return fs.readFileSync(logFile(cluster), "utf8").trimEnd().split("\n").slice(-lines).join("\n");
}

function failure(what: string, cluster: string): Error {
  return new Error(`PostgreSQL ${what}. The end of ${logFile(cluster)}:\n${logTail(cluster, 8)}`);
}
