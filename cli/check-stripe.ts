import { errorMessage } from "@/lib/kernel/log";
import { version } from "@/package.json";
import { playScene, type SceneResult } from "@/tools/drill/drill";
import { prepareScratch, type Scratch } from "@/tools/scratch/installation";
import { isTestKey, openAccount } from "@/tools/stripe-check/account";
import { scenesFor } from "@/tools/stripe-check/scenes";
import { EXIT, UsageError } from "./exit-codes";
import { endProgress, progress, report, type OutputOptions } from "./output";
import { describeScene, QUITTANCE, scratchServer } from "./scratch";
import { stopSignal } from "./stop-signal";

export type CheckStripeOptions = OutputOptions & { apiUrl?: string };

async function playAll(scratch: Scratch, api: { key: string; baseUrl?: string }): Promise<SceneResult[]> {
  const interruption = new AbortController();
  void stopSignal().then(() => interruption.abort(new Error("The check was interrupted.")));
  await scratch.startServer();
  const account = await openAccount(scratch, api);
  const results: SceneResult[] = [];
  try {
    for (const scene of scenesFor(account)) {
      interruption.signal.throwIfAborted();
      progress(scene.claim);
      results.push(await playScene(scene, scratch));
    }
    return results;
  } finally {
    endProgress();
    const left = (error: unknown) => console.error(`${account.customer} was not deleted: ${errorMessage(error)}`);
    await account.close().catch(left);
  }
}

/** The key comes from the environment, since every user of the machine can read a command line. */
export async function checkStripe(options: CheckStripeOptions): Promise<void> {
  const key = process.env.STRIPE_API_KEY?.trim();
  if (!key) throw new UsageError("Set STRIPE_API_KEY to the secret key of a Stripe sandbox or test account.");
  if (!isTestKey(key))
    throw new UsageError(
      "STRIPE_API_KEY must begin with sk_test_ or rk_test_. The check makes charges, so it takes no live key.",
    );

  const server = await scratchServer();
  let results: SceneResult[];
  try {
    const scratch = await prepareScratch(server.databaseUrl, QUITTANCE);
    results = await playAll(scratch, { key, baseUrl: options.apiUrl }).finally(() => scratch.remove());
  } finally {
    await server.remove();
  }

  const at = new Date().toISOString();
  const passed = results.filter(({ failure }) => !failure).length;
  const heading = `Quittance ${version}: check of ${options.apiUrl ?? "a Stripe test account"} at ${at}`;
  const lines = [heading, ...results.map(describeScene), `${passed} of ${results.length} passed.`];
  report(options, { version, at, results }, lines.join("\n\n"));
  if (passed < results.length) process.exitCode = EXIT.needsAttention;
}
