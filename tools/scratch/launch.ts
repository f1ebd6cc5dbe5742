import { spawn, type SpawnOptions } from "node:child_process";
import { once } from "node:events";
import { createServer, type AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import type { Environment } from "@/lib/kernel/settings";

const KEPT_OUTPUT_CHARS = 1_000_000;
const OWN_SETTING = /^(QUITTANCE_.*|DATABASE_URL|HOST|PORT)$/;

export type Launched = ReturnType<typeof launch>;

/** Starts a process that inherits none of our settings, so that a scratch installation can never reach real data. */
export function launch([program = "", ...args]: string[], settings: Environment, options: SpawnOptions = {}) {
  const inherited = Object.entries(process.env).filter(([name]) => !OWN_SETTING.test(name));
  const env = { ...Object.fromEntries(inherited), ...settings } as NodeJS.ProcessEnv;
  const child = spawn(program, args, { ...options, env, stdio: "pipe" });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const)
    child[name].on("data", (chunk: Buffer) => {
      output[name] += chunk.toString();
      if (output[name].length > 2 * KEPT_OUTPUT_CHARS) output[name] = output[name].slice(-KEPT_OUTPUT_CHARS);
    });
  let running = true;
  const exited = once(child, "close").then(([code]) => {
    running = false;
    return { code: code as number | null, ...output };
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
    async printed(text: string): Promise<void> {
      while (!(output.stdout + output.stderr).includes(text)) {
        if (!running) throw new Error(`Ended before printing "${text}":\n${output.stderr}${output.stdout}`);
        await sleep(20);
      }
    },
  };
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}
