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
import { startPgBouncer } from "./pgbouncer";
import { relayTo } from "@/testing/relay";

/** Longer than any lease, freeze or recovery. What makes no progress for this long is stuck. */
export const PATIENCE = { limitMs: 120_000 };
const RETRY_AFTER_MS = 100;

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
  const members: Member[] = [];
  for (const role of ["web", "web", "worker", "worker"] as const) {
    const relay = await relayTo(pooler?.databaseUrl ?? scratch.env.DATABASE_URL);
    const member = new Member(role, await freePort(), relay, scratch, findings);
    defer(() => member.dismiss().then(relay.close));
    members.push(member);
  }
  await Promise.all(members.map((member) => member.start()));
  const [first, second] = members;
  const lessBusy = () => {
    if (first.isUp !== second.isUp) return first.isUp ? first : second;
    return first.requests.size < second.requests.size ? first : second;
  };

  const stage = {
    scratch,
    findings,
    members,
    resent: 0,
    api: () => apiClient(`http://127.0.0.1:${lessBusy().port}`, scratch.key),

    /** Sends a request until it gets a 200, as a provider or an app would. `passing` are the refusals to expect. */
    async insist(request: Buffer, passing = [503]): Promise<RawReply> {
      const deadline = performance.now() + PATIENCE.limitMs;
      for (;;) {
        const reply = await lessBusy().post(request);
        if (reply?.status === 200) return reply;
        if (reply && !passing.includes(reply.status)) findings.add("wrong", `A request was answered: ${reply.text}`);
        assert.ok(performance.now() < deadline, `A request was never accepted. Its last answer: ${reply?.text}`);
        if (reply?.status !== 402) stage.resent++;
        await sleep(RETRY_AFTER_MS);
      }
    },

    /** An immediate shutdown: no checkpoint, and what is only in Postgres's memory is gone. The holder restarts it. */
    async crashPostgres(): Promise<void> {
      const running = () => runningPostmaster(clusterFolder(folder));
      const before = running();
      assert.ok(before, "Postgres ended by itself.");
      process.kill(before.pid, "SIGQUIT");
      await until(
        "Postgres to recover",
        () => running()?.pid !== before.pid && running()?.status === "ready",
        PATIENCE,
      );
    },
  };
  return stage;
}
