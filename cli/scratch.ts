// What the commands that run on a scratch installation share.
import path from "node:path";
import { loadLaunchSettings } from "@/lib/kernel/settings";
import type { SceneResult } from "@/tools/drill/drill";
import { createScratchCluster, type Scratch } from "@/tools/scratch/cluster";

export const QUITTANCE = [process.execPath, path.join(import.meta.dirname, "..", "bin", "quittance.mjs")];

/** Where scratch databases go: the server at DATABASE_URL if that is set, else a throwaway cluster. */
export async function scratchServer(): Promise<Scratch> {
  const { databaseUrl } = loadLaunchSettings(process.env);
  return databaseUrl ? { databaseUrl, remove: async () => {} } : createScratchCluster();
}

export const describeScene = ({ claim, observations, failure }: SceneResult): string =>
  [`${failure ? "FAILED" : "PASSED"}  ${claim}`, ...observations, ...(failure ? [failure] : [])].join("\n        ");
