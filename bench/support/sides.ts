import path from "node:path";
import { migrate } from "@/db/migrate";
import { readAdmins } from "@/lib/people/read";
import { found } from "@/lib/refusal";
import type { Environment } from "@/lib/settings";
import { prepareInstallation } from "@/lib/startup";
import { prepareTrial, type Trial } from "@/lib/trial/installation";
import type { Launched } from "@/lib/trial/launch";
import type { Bench } from "./bench";

export const ROOT = path.resolve(import.meta.dirname, "../..");

export const QUITTANCE = [process.execPath, path.join(ROOT, "bin/quittance.mjs")];

/** A migrated installation with nothing started. */
export async function openTrial({ serverUrl }: Bench): Promise<Trial> {
  const trial = await prepareTrial(serverUrl, QUITTANCE);
  await migrate(trial.env.DATABASE_URL, path.join(ROOT, "db/migrations"));
  await prepareInstallation(trial.ctx);
  return trial;
}

export async function withTrial<T>(bench: Bench, work: (trial: Trial) => Promise<T>): Promise<T> {
  const trial = await openTrial(bench);
  try {
    // What the side before left unwritten must not be flushed on this one's time.
    await trial.sql`checkpoint`;
    return await work(trial);
  } finally {
    await trial.remove();
  }
}

export async function adminOf({ ctx }: Trial) {
  const [admin] = await readAdmins(ctx);
  return { userId: found(admin, "admin").id, role: "admin" as const };
}

/** Runs a file of bench/baselines on the trial's port and database. It must print "is running". */
export async function startBaseline(trial: Trial, name: string, env: Environment = {}): Promise<Launched> {
  const file = path.join(ROOT, "bench/baselines", `${name}.ts`);
  const started = trial.run([process.execPath, "--import", "tsx", file], env, { cwd: ROOT });
  await started.printed("is running");
  return started;
}
