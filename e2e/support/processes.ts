import { spawn, type SpawnOptions } from "node:child_process";
import { once } from "node:events";
import { createServer, type AddressInfo } from "node:net";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

export const ROOT = path.resolve(import.meta.dirname, "../..");
export const QUITTANCE = [process.execPath, path.join(ROOT, "bin/quittance.mjs")];

export type Env = Record<string, string | undefined>;
export type Launched = ReturnType<typeof launch>;

/** The developer's own settings must never point a test at their data. */
const inherited = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(QUITTANCE_.*|DATABASE_URL|HOST|PORT)$/.test(name)),
);

export function launch([program, ...args]: string[], env: Env, options: SpawnOptions = {}) {
  const child = spawn(program, args, { cwd: ROOT, ...options, env: { ...inherited, ...env }, stdio: "pipe" });
  const output = { stdout: "", stderr: "" };
  child.stdout.on("data", (chunk) => (output.stdout += chunk));
  child.stderr.on("data", (chunk) => (output.stderr += chunk));
  let running = true;
  const exited = once(child, "close").then(([code]) => {
    running = false;
    return { code, ...output };
  });

  return {
    pid: child.pid,
    output,
    exited,
    signal: (signal: NodeJS.Signals) => child.kill(signal),
    stop(signal: NodeJS.Signals = "SIGTERM") {
      child.kill(signal);
      return exited;
    },
    async printed(text: string) {
      while (!(output.stdout + output.stderr).includes(text)) {
        if (!running) throw new Error(`Ended before printing "${text}":\n${output.stderr}${output.stdout}`);
        await sleep(20);
      }
    },
  };
}

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}
