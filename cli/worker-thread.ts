// `quittance start` runs its worker in a thread of its own, so that an acknowledgement never waits for a batch.
import { parentPort, Worker, workerData, type MessagePort } from "node:worker_threads";
import { closeContext, openContext, type Context } from "@/lib/kernel/context";
import { wakeUps } from "@/lib/kernel/duty";
import { createLogger, standardOutput } from "@/lib/kernel/log";
import type { Settings } from "@/lib/kernel/settings";
import { setClock } from "@/lib/oversight/clock/keep";
import { DUTIES } from "@/lib/service/worker/duties";
import { startWorker, type Running } from "@/lib/service/worker/worker";

/** With a smaller young heap, a batch outlives several young collections, each of which copies it. */
const YOUNG_HEAP_MIB = 96;

/** The name of a duty to wake, or null to stop. */
type Order = string | null;

/** An error that ends the thread is left unhandled, and so ends the process too. */
export function startWorkerThread(ctx: Context): Running {
  const thread = new Worker(new URL(import.meta.url), {
    workerData: ctx.settings,
    resourceLimits: { maxYoungGenerationSizeMb: YOUNG_HEAP_MIB },
  });
  const exited = new Promise((resolve) => thread.on("exit", resolve));
  const order = (what: Order) => thread.postMessage(what);
  // Two writers to one pipe would tear each other's lines.
  thread.on("message", (line: string) => standardOutput().write(line));
  for (const { name } of DUTIES) wakeUps(ctx).on(name, () => order(name));
  return {
    async stop() {
      order(null);
      await exited;
    },
  };
}

async function work(settings: Settings, parent: MessagePort): Promise<void> {
  const log = createLogger(settings.logLevel, { write: (line) => parent.postMessage(line) });
  const ctx = openContext(settings, { log });
  await setClock(ctx);
  const worker = startWorker(ctx, { besideIntake: true });
  await new Promise((resolve) =>
    parent.on("message", (order: Order) => (order === null ? resolve(order) : wakeUps(ctx).emit(order))),
  );
  await worker.stop();
  await closeContext(ctx);
  process.exit();
}

if (parentPort) await work(workerData as Settings, parentPort);
