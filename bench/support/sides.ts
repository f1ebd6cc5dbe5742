import path from "node:path";
import { build } from "esbuild";
import { migrate } from "@/db/migrate";
import { found } from "@/lib/kernel/refusal";
import type { Environment } from "@/lib/kernel/settings";
import { readAdmins } from "@/lib/registers/users/read";
import { prepareInstallation } from "@/lib/service/host/startup";
import { prepareScratch, type Scratch } from "@/tools/scratch/installation";
import type { Launched } from "@/tools/scratch/launch";
import type { Bench } from "./bench";

export const ROOT = path.resolve(import.meta.dirname, "../..");

export const QUITTANCE = [process.execPath, path.join(ROOT, "bin/quittance.mjs")];

/** A migrated installation with nothing started. */
export async function openScratch({ serverUrl }: Bench): Promise<Scratch> {
  const scratch = await prepareScratch(serverUrl, QUITTANCE);
  await migrate(scratch.env.DATABASE_URL, path.join(ROOT, "db/migrations"));
  await prepareInstallation(scratch.ctx);
  return scratch;
}

export async function withScratch<T>(bench: Bench, work: (scratch: Scratch) => Promise<T>): Promise<T> {
  const scratch = await openScratch(bench);
  try {
    // What the side before left unwritten must not be flushed on this one's time.
    await scratch.sql`checkpoint`;
    return await work(scratch);
  } finally {
    await scratch.remove();
  }
}

export async function adminOf({ ctx }: Scratch) {
  const [admin] = await readAdmins(ctx);
  return { userId: found(admin, "admin").id, role: "admin" as const };
}

const BASELINES = path.join(ROOT, "dist/baselines");
let bundled: Promise<unknown> | undefined;

/**
 * Runs a file of bench/baselines on the scratch installation's port and database. It must print "is running".
 * It is bundled as Quittance is, so that neither pays for a loader.
 */
export async function startBaseline(scratch: Scratch, name: string, env: Environment = {}): Promise<Launched> {
  bundled ??= build({
    absWorkingDir: ROOT,
    entryPoints: ["bench/baselines/*.ts"],
    outdir: BASELINES,
    bundle: true,
    packages: "external",
    format: "esm",
    platform: "node",
  });
  await bundled;
  const started = scratch.run([process.execPath, path.join(BASELINES, `${name}.js`)], env, { cwd: ROOT });
  await started.printed("is running");
  return started;
}
