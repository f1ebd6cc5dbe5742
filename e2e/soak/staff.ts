// What support and finance do meanwhile. None of it may change what the books come to, except to mend a gap.
import { setTimeout as sleep } from "node:timers/promises";
import { seededRandom } from "@/lib/providers/sampling/random";
import { SHOP, type Provider } from "./provider";
import { NO_ANSWER_MS, type Stage } from "./stage";

const REASON = "The soak";
const BULK_REPLAY_SIZE = 200;
const MAX_BULK_REPLAYS = 10;

export class Staff {
  replayed = 0;
  reconciliations = 0;
  private running?: string;
  private readonly since = new Date();
  private readonly random;

  constructor(
    seed: string,
    private readonly stage: Stage,
    private readonly provider: Provider,
    private readonly endpointIds: string[],
  ) {
    this.random = seededRandom(`${seed}:staff`);
  }

  /** Undefined if a fault got in the way, or there was nothing left to do. */
  private async call(method: string, path: string, body?: object) {
    const replied = this.stage
      .api()
      .call(method, path, body)
      .catch(() => undefined);
    const reply = await Promise.race([replied, sleep(NO_ANSWER_MS, undefined, { ref: false })]);
    if (reply && reply.status < 300) return reply.json;
    if (reply && ![409, 503].includes(reply.status))
      this.stage.findings.add("wrong", `${method} ${path} was answered ${reply.status}: ${reply.json?.message}`);
    return undefined;
  }

  /** The newest are often in a worker's hands; older ones are replayed in bulk. */
  async replay(): Promise<void> {
    const newest = await this.call("GET", `/notifications?limit=20`);
    const one = newest?.data[this.random.below(newest.data.length)];
    if (one && (await this.call("POST", `/notifications/${one.id}/replay`, { reason: REASON }))) this.replayed++;

    const bulk = await this.call("GET", `/replays?limit=${MAX_BULK_REPLAYS}`);
    if (bulk?.data[MAX_BULK_REPLAYS - 1]?.status === "running") return;
    const to = new Date(Number(this.since) + this.random.below(Date.now() - Number(this.since))).toISOString();
    const older = await this.call("GET", `/notifications?limit=${BULK_REPLAY_SIZE}&to=${to}`);
    const ids = older?.data.map(({ id }) => id) ?? [];
    if (ids.length > 0 && (await this.call("POST", "/replays", { ids, reason: REASON }))) this.replayed += ids.length;
  }

  /** Refused messages would otherwise wait a minute. */
  async recoverMessages(): Promise<void> {
    for (const id of this.endpointIds)
      await this.call("POST", `/endpoints/${id}/recover`, { since: this.since, reason: REASON });
  }

  /** Takes the next step of a reconciliation, and says whether that ended it with its gaps applied. */
  async reconcile(): Promise<boolean> {
    this.running ??= (await this.call("POST", "/reconciliations", { source: SHOP, ...this.provider.range }))?.id;
    const run = this.running && (await this.call("GET", `/reconciliations/${this.running}`));
    if (!run || run.status === "running") return false;
    this.running = undefined;
    if (run.status === "failed") return false;
    await this.call("POST", "/gaps/apply", { source: SHOP, reason: REASON });
    this.reconciliations++;
    return true;
  }
}
