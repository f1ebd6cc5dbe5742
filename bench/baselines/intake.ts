// A job queue behind node:http, with one job for each notification. QUEUE says which.
import { once } from "node:events";
import { createServer } from "node:http";
import { Logger, run } from "graphile-worker";
import PgBoss from "pg-boss";
import postgres from "postgres";
import { sources } from "@/db/schema/sources";
import { identifyArrival, verifyArrival } from "@/lib/intake/inbox/arrival";
import { MAX_BODY_BYTES } from "@/lib/intake/receiving/receive";
import { openContext } from "@/lib/kernel/context";
import type { Headers } from "@/lib/kernel/http";
import { loadSettings } from "@/lib/kernel/settings";
import { loadSources } from "@/lib/registers/sources/find";
import { verifierOf } from "@/lib/registers/sources/verifier";
import { readBody } from "@/server/read-body";
import { applyOne, storeOne } from "./intake-writes";

/** This and the local queue are the settings on graphile-worker's own page about performance. */
const CONCURRENCY = 24;
const BATCH_SIZE = 500;
/** The least that pg-boss allows. */
const POLL_SECONDS = 0.5;

const settings = loadSettings(process.env);
const connectionString = settings.databaseUrl;
const ctx = openContext(settings);
const shops = await ctx.db.select().from(sources);
const verifiers = new Map(shops.map((source) => [`/api/hooks/${source.slug}`, verifierOf(ctx, source)]));
const sourceOf = await loadSources(
  ctx,
  shops.map(({ id }) => ({ sourceId: id })),
);
const transform = { column: postgres.camel.column };
const [intakeSql, workerSql] = [
  postgres(connectionString, { max: CONCURRENCY }),
  postgres(connectionString, { max: CONCURRENCY, transform }),
];
const apply = (id: string) => workerSql.begin((sql) => applyOne(sql, sourceOf, id));

async function startGraphileWorker() {
  await run({
    connectionString,
    noHandleSignals: true,
    logger: new Logger(() => (level, message) => void (String(level) === "error" && console.error(message))),
    taskList: { apply: (id) => apply(id as string) },
    preset: {
      worker: {
        concurrentJobs: CONCURRENCY,
        maxPoolSize: CONCURRENCY + 1,
        localQueue: { size: BATCH_SIZE },
        completeJobBatchDelay: 0,
        failJobBatchDelay: 0,
      },
    },
  });
  return () => intakeSql`select graphile_worker.add_job('apply', to_json(id))`;
}

/** It fetches in batches either way, as its docs advise; `inBatches` also applies a whole fetch in one transaction. */
async function startPgBoss(inBatches: boolean) {
  const boss = await new PgBoss({ connectionString }).on("error", console.error).start();
  await boss.createQueue("apply");
  const workers = inBatches ? 1 : 4;
  for (let worker = 0; worker < workers; worker++)
    await boss.work<string>(
      "apply",
      { batchSize: BATCH_SIZE * (inBatches ? 4 : 1), pollingIntervalSeconds: POLL_SECONDS },
      async (jobs) => {
        if (!inBatches) {
          await Promise.all(jobs.map(({ data }) => apply(data)));
          return;
        }
        await workerSql.begin(async (sql) => {
          for (const { data } of jobs) await applyOne(sql, sourceOf, data);
        });
      },
    );
  // Its `send` is this insert; inline, it shares the notification's commit and round trip.
  return () => intakeSql`insert into pgboss.job (name, data, policy) select 'apply', to_jsonb(id), 'standard'`;
}

const addJob = await (process.env.QUEUE === "graphile-worker"
  ? startGraphileWorker()
  : startPgBoss(process.env.QUEUE === "pg-boss in batches"));

const server = createServer((request, response) => {
  async function receive(): Promise<void> {
    const headers = request.headers as Headers;
    const body = await readBody({ method: "POST", url: "", headers, body: request }, MAX_BODY_BYTES);
    const arrival = body && { headers, body, receivedAt: new Date() };
    const verifier = verifiers.get(request.url ?? "");
    if (!verifier || !arrival || verifyArrival(verifier, arrival)) throw new Error("A request was refused.");
    for (const item of identifyArrival(verifier, arrival)) {
      await storeOne(intakeSql, item, addJob());
      ctx.log.info(
        { source: verifier.source.slug, notificationId: item.id, externalId: item.externalId, type: item.type },
        "receipt",
      );
    }
    response.writeHead(200, { "content-type": "text/plain", "content-length": 2 }).end("OK");
  }
  receive().catch((error: unknown) => {
    console.error(error);
    response.writeHead(503).end();
  });
});
await once(server.listen(settings.port, "127.0.0.1"), "listening");
console.log("The baseline is running.");
