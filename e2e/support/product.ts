import type { Environment } from "@/lib/settings";
import { prepareTrial } from "@/lib/trial/installation";
import { apiClient } from "./api";
import { QUITTANCE } from "./processes";

export { ADMIN_EMAIL } from "@/lib/trial/installation";

export type Product = Awaited<ReturnType<typeof prepareProduct>>;

/** A trial installation of the built product, on the tests' database server. */
export async function prepareProduct(overrides: Environment = {}) {
  const settings = { QUITTANCE_POOL_SIZE: "5", ...overrides };
  const trial = await prepareTrial(process.env.QUITTANCE_TEST_DATABASE_URL, QUITTANCE, settings);
  return {
    ...trial,
    api: apiClient(trial.url, trial.key),
    /** Runs a `quittance` command to its end. */
    command: (args: string[], more?: Environment) =>
      trial.run([...QUITTANCE, ...args], { QUITTANCE_URL: trial.url, QUITTANCE_API_KEY: trial.key, ...more }).exited,
  };
}
