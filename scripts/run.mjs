import { spawn } from "node:child_process";
import { once } from "node:events";
import path from "node:path";

export const root = path.dirname(import.meta.dirname);

const STOP_SIGNALS = ["SIGINT", "SIGTERM"];

/** Runs a program in the project's root, passes stop signals on to it, and exits if it fails. */
export async function run(program, args, { env = {}, stdout = "inherit" } = {}) {
  const PATH = [path.join(root, "node_modules", ".bin"), process.env.PATH].join(path.delimiter);
  const child = spawn(program, args, {
    cwd: root,
    stdio: ["inherit", stdout, "inherit"],
    env: { ...process.env, PATH, NEXT_TELEMETRY_DISABLED: "1", ...env },
  });
  const forward = (signal) => child.kill(signal);
  for (const signal of STOP_SIGNALS) process.on(signal, forward);
  const [code] = await once(child, "exit");
  for (const signal of STOP_SIGNALS) process.off(signal, forward);
  if (code !== 0 || child.killed) process.exit(code || 1);
}
