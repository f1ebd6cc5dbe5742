import { unsafeSettings } from "@/lib/service/monitoring/health";
import { startWatch } from "@/lib/service/worker/worker";
import { listen } from "@/server/listen";
import { servePages } from "@/server/pages";
import { createRequestHandler } from "@/server/request-handler";
import { withInstallation } from "./installation";
import { stopSignal } from "./stop-signal";

export async function start(): Promise<void> {
  const stopped = stopSignal();
  await withInstallation(async (ctx, setupLink) => {
    for (const name of await unsafeSettings(ctx))
      console.error(`PostgreSQL has ${name} off, so a crash can lose what was acknowledged. Turn it on.`);
    const listener = await listen(ctx.settings, createRequestHandler(ctx, servePages(ctx)));
    // Imported here, so that the bundle gives it a file of its own for the thread to run.
    const { startWorkerThread } = await import("./worker-thread");
    const background = [startWatch(ctx), ...(ctx.settings.worker ? [startWorkerThread(ctx)] : [])];

    console.error(`Quittance is running at ${ctx.settings.publicUrl}`);
    if (setupLink) console.error(`Create the first admin with this link, which works once:\n  ${setupLink}`);

    await stopped;
    ctx.log.info("draining");
    await Promise.all([listener.drain(), ...background.map((task) => task.stop())]);
  });
}
