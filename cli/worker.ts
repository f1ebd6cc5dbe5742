import { startWorker } from "@/lib/service/worker/worker";
import { withInstallation } from "./installation";
import { stopSignal } from "./stop-signal";

export async function work(): Promise<void> {
  const stopped = stopSignal();
  await withInstallation(async (ctx) => {
    const worker = startWorker(ctx);
    console.error("The Quittance worker is running.");
    await stopped;
    await worker.stop();
  });
}
