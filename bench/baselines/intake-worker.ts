// A rival's worker thread. A job's payload is the ids of the notifications that one statement stored.
import { parentPort, workerData } from "node:worker_threads";
import { Logger, run } from "graphile-worker";
import PgBoss from "pg-boss";
import { openContext } from "@/lib/kernel/context";
import { loadSettings } from "@/lib/kernel/settings";
import { FOLLOW_UPS } from "../support/follow-ups";
import { bookInGroups, remember } from "./book-in-groups";
import { bookSingly } from "./book-singly";
import { CONCURRENCY, JOB_LEASE, type Design, type Handover } from "./intake-design";

/** As on graphile-worker's own page about performance. */
const FETCHED_JOBS = 500;
/** The least that pg-boss allows. */
const POLL_SECONDS = 0.5;
/** They take turns, so that one of them fetches every eighth of a second. */
const BOSS_WORKERS = 4;
/** Jobs of a group each: enough to fill the next transaction while one is at work. */
const GROUPS_AT_ONCE = 64;

const { queue, isGrouped } = workerData as Design;
const ctx = openContext(loadSettings(process.env));
const connectionString = ctx.settings.databaseUrl;
const apply = isGrouped ? bookInGroups(ctx) : bookSingly(ctx);

/** Each of the two gives the SQL that adds a job. */
async function startGraphileWorker(): Promise<string> {
  await run({
    connectionString,
    noHandleSignals: true,
    logger: new Logger(() => (level, message) => void (String(level) === "error" && console.error(message))),
    taskList: { apply: async (payload) => void (await apply((payload as { ids: string[] }).ids)) },
    preset: {
      worker: {
        concurrentJobs: isGrouped ? GROUPS_AT_ONCE : CONCURRENCY,
        maxPoolSize: CONCURRENCY + 1,
        localQueue: { size: FETCHED_JOBS },
        completeJobBatchDelay: isGrouped ? 50 : 0,
        failJobBatchDelay: 0,
      },
    },
  });
  return "perform graphile_worker.add_job('apply', payload)";
}

async function startPgBoss(): Promise<string> {
  const boss = await new PgBoss({ connectionString }).on("error", console.error).start();
  await boss.createQueue("apply");
  const options = {
    batchSize: isGrouped ? GROUPS_AT_ONCE : FETCHED_JOBS,
    pollingIntervalSeconds: POLL_SECONDS,
    priority: false,
  };
  const workers = isGrouped ? 1 : BOSS_WORKERS;
  for (let worker = 0; worker < workers; worker++) {
    const id: string = await boss.work<{ ids: string[] }>("apply", options, async (jobs) => {
      await Promise.all(jobs.map(({ data }) => apply(data.ids)));
      // Or it would rest until its next poll, with jobs waiting.
      boss.notifyWorker(id);
    });
    parentPort?.on("message", () => boss.notifyWorker(id));
    await ctx.pause((POLL_SECONDS * 1000) / workers);
  }
  // Its `send` is this insert.
  return "insert into pgboss.job (name, data, policy) values ('apply', payload, 'standard')";
}

parentPort?.on("message", (handover: Handover) => remember(handover));
const addJob = await (queue === "graphile-worker" ? startGraphileWorker() : startPgBoss());
await ctx.client.unsafe(`
  alter table notifications
    alter lease_id set default '${JOB_LEASE}', alter tries set default 1, alter attempts set default 1;
  create function add_job() returns trigger language plpgsql as $$
  declare payload json := (select json_build_object('ids', json_agg(id)) from added having count(*) > 0);
  begin
    if payload is not null then ${addJob}; end if;
    return null;
  end $$;
  create trigger add_job after insert on notifications referencing new table as added execute function add_job()`);
parentPort?.postMessage("ready");

// What follows a booking is done as Quittance does it: in sets, beside the queue.
const { signal } = new AbortController();
await Promise.all(
  FOLLOW_UPS.map(async (duty) => {
    for (;;) if (!(await duty.run(ctx, signal))) await ctx.pause(duty.everyMs);
  }),
);
