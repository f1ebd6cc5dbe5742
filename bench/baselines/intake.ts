// A job queue behind node:http, with its worker in a thread of its own. DESIGN says which, and how it is used.
import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { identifyArrival, verifyArrival } from "@/lib/intake/inbox/arrival";
import type { Incoming } from "@/lib/intake/inbox/store";
import { openContext } from "@/lib/kernel/context";
import { loadSettings } from "@/lib/kernel/settings";
import { findVerifier } from "@/lib/registers/sources/verifier";
import type { Design, Handover } from "./intake-design";
import { storeInGroups, storeSingly } from "./intake-store";
import { serveHooks } from "./serve";

/** As Quittance's worker has. */
const YOUNG_HEAP_MIB = 96;

const design = JSON.parse(process.env.DESIGN ?? "") as Design;
const ctx = openContext(loadSettings(process.env));
const worker = new Worker(new URL("intake-worker.js", import.meta.url), {
  workerData: design,
  resourceLimits: { maxYoungGenerationSizeMb: YOUNG_HEAP_MIB },
});
await once(worker, "message");

function handOver(stored: Incoming[]): void {
  if (stored.length === 0) return;
  const bodies = new Uint8Array(Buffer.concat(stored.map(({ body }) => body)));
  const items = stored.map(({ body, headers, ...item }) => ({ ...item, bodyBytes: body.length }));
  worker.postMessage({ items, bodies } satisfies Handover, [bodies.buffer]);
}

const store = design.isGrouped ? storeInGroups(ctx, handOver) : storeSingly(ctx);

await serveHooks(ctx.settings.port, async (slug, arrival) => {
  const verifier = await findVerifier(ctx, slug);
  if (!verifier || verifyArrival(verifier, arrival)) throw new Error("A request was refused.");
  for (const item of identifyArrival(verifier, arrival)) {
    await store(item);
    ctx.log.info({ source: slug, notificationId: item.id, externalId: item.externalId, type: item.type }, "receipt");
  }
});
