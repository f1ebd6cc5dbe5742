import assert from "node:assert/strict";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { createLogger } from "@/lib/kernel/log";
import { runningPostmaster } from "@/lib/service/host/postgres/postmaster";
import { clusterFolder, holdPrivateCluster } from "@/lib/service/host/postgres/private-cluster";
import type { RawReply } from "@/tools/scratch/connection";
import { prepareScratch } from "@/tools/scratch/installation";
import { freePort } from "@/tools/scratch/launch";
import { until } from "@/tools/scratch/until";
import { apiClient } from "../support/api";
import { QUITTANCE } from "../support/processes";
import { Findings } from "./findings";
import { copyWithoutGuard, type GuardName } from "./guards";
import { Member } from "./member";
import { PROMISE_MS } from "./progress";
import { atWorstMoment } from "./worst-moment";
import { startPgBouncer } from "@/testing/pgbouncer";
import { relayTo } from "@/testing/relay";

/** Longer than any lease, freeze or recovery. What makes no progress for this long is stuck. */
export const PATIENCE = { limitMs: 120_000 };
const RETRY_AFTER_MS = 100;
/** A caller gives up on a web process that has frozen. */
export const NO_ANSWER_MS = 15_000;
/** What a fault leaves behind is cleared away only when the judge of progress has long had its say. */
const FOR_GOOD_MS = 60_000;

export type Stage = Awaited<ReturnType<typeof setStage>>;
export type Defer = (cleanUp: () => unknown) => void;

/** Two web and two worker processes, on a cluster that nothing else uses. */
export async function setStage(options: { pgbouncer?: boolean; without?: GuardName }, defer: Defer) {
  const findings = new Findings();
  const folder = await mkdtemp(path.join(tmpdir(), "quittance-soak-"));
  defer(() => rm(folder, { recursive: true }));
  const cluster = await holdPrivateCluster(folder, createLogger("silent"));
  defer(() => cluster.release());
  const quittance = options.without ? copyWithoutGuard(options.without, folder) : QUITTANCE;
  const scratch = await prepareScratch(cluster.databaseUrl, quittance, { QUITTANCE_LOG_LEVEL: "warn" });
  defer(() => scratch.remove());
  const [durable] = await scratch.sql`select current_setting('fsync') a, current_setting('synchronous_commit') b`;
  assert.deepEqual(Object.values(durable), ["on", "on"]);

  const pooler = options.pgbouncer ? await startPgBouncer(scratch.env.DATABASE_URL, folder) : undefined;
  defer(() => pooler?.close());
  const databaseUrl = pooler?.databaseUrl ?? scratch.env.DATABASE_URL;
  const members: Member[] = [];
  for (const role of ["web", "web", "worker", "worker"] as const) {
    const relay = await relayTo(databaseUrl);
    const member = new Member(role, await freePort(), relay, scratch, findings);
    defer(() => member.dismiss().then(() => member.relay.close()));
    members.push(member);
  }
  await Promise.all(members.map((member) => member.start()));
  const [first, second] = members;
  const lessBusy = () => {
    if (first.isUp !== second.isUp) return first.isUp ? first : second;
    return first.requests.size < second.requests.size ? first : second;
  };

  const endings: (() => unknown)[] = [];
  defer(() => stage.endFaults());
  const clearAwayLater = (clear: () => unknown) => {
    setTimeout(clear, FOR_GOOD_MS).unref();
    endings.push(clear);
  };

  const stage = {
    scratch,
    findings,
    members,
    databaseUrl,
    defer,
    resent: 0,
    /** When a process was last silenced or frozen for good. */
    struckAt: 0,
    /** Since when Postgres has been up. Nothing is promised while it recovers. */
    postgresUpAt: 0,
    /** For ending a fault that would stand in the judges' way. */
    beforeJudging: (end: () => unknown) => void endings.push(end),
    endFaults: () => Promise.all(endings.splice(0).map((end) => end())),
    api: () => apiClient(`http://127.0.0.1:${lessBusy().port}`, scratch.key),

    /** Sends a request until it gets a 200, as a provider or an app would. `passing` are the refusals to expect. */
    async insist(request: Buffer, passing = [503]): Promise<RawReply> {
      const deadline = performance.now() + PATIENCE.limitMs;
      for (let since = performance.now(); ;) {
        const reply = await lessBusy().post(request);
        const isLate = performance.now() - Math.max(since, stage.postgresUpAt) > PROMISE_MS.concerned;
        if (isLate)
          findings.add(
            "stalled",
            `For 30 s this was not taken: ${request.subarray(0, 60).toString().split(" HTTP")[0]}`,
          );
        // A wallet that is short has had its answer.
        if (isLate || reply?.status === 402) since = performance.now();
        if (reply?.status === 200) return reply;
        if (reply && !passing.includes(reply.status)) findings.add("wrong", `A request was answered: ${reply.text}`);
        assert.ok(performance.now() < deadline, `A request was never accepted. Its last answer: ${reply?.text}`);
        if (reply?.status !== 402) stage.resent++;
        await sleep(RETRY_AFTER_MS);
      }
    },

    /** Makes a record through the API, whatever faults are going on. One that is there already gives nothing. */
    async create(route: string, body: object) {
      const made = async () => {
        const replied = stage
          .api()
          .call("POST", route, body)
          .catch(() => undefined);
        const reply = await Promise.race([replied, sleep(NO_ANSWER_MS, undefined, { ref: false })]);
        assert.ok(!reply || reply.ok || [409, 503].includes(reply.status), reply?.json?.message);
        return reply?.status !== 503 && reply;
      };
      return (await until(`POST ${route}`, made, { ...PATIENCE, everyMs: RETRY_AFTER_MS })).json;
    },

    /** Gives the number of connections. */
    silence(targets: Member[]): number {
      stage.struckAt = performance.now();
      for (const { relay } of targets) clearAwayLater(relay.sweep);
      return targets.reduce((sum, { relay }) => sum + relay.silence(), 0);
    },

    /** Freezes one of them at its worst moment, and starts another in its place. Says whether it was in mid-statement. */
    async freezeForGood(candidates: Member[]): Promise<boolean> {
      const struck = await atWorstMoment(candidates, (member) => clearAwayLater(member.abandon()));
      if (!struck) return false;
      stage.struckAt = performance.now();
      Object.assign(struck.member, { port: await freePort(), relay: await relayTo(databaseUrl) });
      await struck.member.start();
      return struck.midStatement;
    },

    /** An immediate shutdown: no checkpoint, and what is only in Postgres's memory is gone. The holder restarts it. */
    async crashPostgres(): Promise<void> {
      const running = () => runningPostmaster(clusterFolder(folder));
      const before = running();
      assert.ok(before, "Postgres ended by itself.");
      stage.postgresUpAt = Infinity;
      process.kill(before.pid, "SIGQUIT");
      await until(
        "Postgres to recover",
        () => running()?.pid !== before.pid && running()?.status === "ready",
        PATIENCE,
      );
      stage.postgresUpAt = performance.now();
    },
  };
  return stage;
}
