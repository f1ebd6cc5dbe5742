import { execFile } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";

const SAMPLE_EVERY_MS = 200;

export async function residentMib(pid: number | undefined): Promise<number> {
  const { stdout } = await promisify(execFile)("ps", ["-o", "rss=", "-p", String(pid)]);
  return Number(stdout) / 1024;
}

/** The most that a process held while `work` ran. */
export async function peakMibDuring(pid: number | undefined, work: Promise<unknown>): Promise<number> {
  const ended = work.then(() => true);
  let peak = await residentMib(pid);
  while (!(await Promise.race([ended, sleep(SAMPLE_EVERY_MS, false)]))) peak = Math.max(peak, await residentMib(pid));
  return peak;
}
