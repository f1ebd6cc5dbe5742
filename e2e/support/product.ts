import type { Environment } from "@/lib/kernel/settings";
import { prepareScratch } from "@/tools/scratch/installation";
import { apiClient } from "./api";
import { QUITTANCE } from "./processes";

export { ADMIN_EMAIL } from "@/tools/scratch/installation";

export type Product = Awaited<ReturnType<typeof prepareProduct>>;

/** A scratch installation of the built product, on the tests' database server. */
export async function prepareProduct(overrides: Environment = {}) {
  const settings = { QUITTANCE_POOL_SIZE: "5", ...overrides };
  const scratch = await prepareScratch(process.env.QUITTANCE_TEST_DATABASE_URL, QUITTANCE, settings);
  return {
    ...scratch,
    api: apiClient(scratch.url, scratch.key),
    /** Runs a `quittance` command to its end. */
    command: (args: string[], more?: Environment) =>
      scratch.run([...QUITTANCE, ...args], { QUITTANCE_URL: scratch.url, QUITTANCE_API_KEY: scratch.key, ...more })
        .exited,
  };
}
