import { setTimeout as sleep } from "node:timers/promises";
import { openConnection, type Connection, type RawReply } from "@/tools/scratch/connection";
import type { Scratch } from "@/tools/scratch/installation";
import type { Launched } from "@/tools/scratch/launch";
import type { Findings } from "./findings";
import type { Relay } from "@/testing/relay";

const MAX_STARTS = 60;

/** A web or worker process, which is started again whenever it ends. */
export class Member {
  /** Running, and not frozen. */
  isUp = false;
  private process?: Launched;
  private mayEnd = false;
  private isDismissed = false;
  private idle: Connection[] = [];
  readonly requests = new Set<Connection>();

  constructor(
    readonly role: "web" | "worker",
    public port: number,
    public relay: Relay,
    private readonly scratch: Scratch,
    private readonly findings: Findings,
  ) {}

  get pid(): number | undefined {
    return this.process?.pid;
  }

  async start(): Promise<void> {
    const settings = { DATABASE_URL: this.relay.databaseUrl, PORT: String(this.port) };
    for (let starts = 1; ; starts++) {
      if (this.isDismissed) return;
      try {
        this.process = await (this.role === "web"
          ? this.scratch.startServer({ ...settings, QUITTANCE_WORKER: "off" })
          : this.scratch.startWorker(settings));
        break;
      } catch (error) {
        // A start during an outage ends at once, and a supervisor would try again.
        if (starts === MAX_STARTS) throw error;
        await sleep(1000);
      }
    }
    [this.isUp, this.mayEnd] = [true, this.isDismissed];
    const { process: started } = this;
    void started.exited.then(({ stderr }) => {
      if (this.mayEnd || this.process !== started) return;
      this.isUp = false;
      this.findings.add("crashed", `A ${this.role} process ended by itself: ${stderr.slice(-1500)}`);
      return this.start();
    });
  }

  async kill(): Promise<void> {
    [this.isUp, this.mayEnd] = [false, true];
    await this.process?.stop("SIGKILL");
  }

  /** Ends it for good. */
  dismiss(): Promise<void> {
    this.isDismissed = true;
    return this.kill();
  }

  async freeze(durationMs: number): Promise<void> {
    this.isUp = false;
    this.process?.signal("SIGSTOP");
    await sleep(durationMs);
    this.process?.signal("SIGCONT");
    this.isUp = true;
  }

  /** Stops the process at once and for good, as a load balancer gives up on it. Gives the function that removes it. */
  abandon(): () => Promise<void> {
    const { process: frozen, relay } = this;
    frozen?.signal("SIGSTOP");
    this.isUp = false;
    this.process = undefined;
    for (const connection of [...this.requests, ...this.idle.splice(0)]) connection.close();
    return async () => {
      await frozen?.stop("SIGKILL");
      relay.close();
    };
  }

  /** Undefined if the connection broke, which leaves the outcome unknown. */
  async post(request: Buffer): Promise<RawReply | undefined> {
    if (!this.process) return undefined;
    let connection = this.idle.pop();
    while (connection && !connection.isOpen()) connection = this.idle.pop();
    connection ??= openConnection(this.port);
    this.requests.add(connection);
    const reply = await connection.send(request).catch(() => undefined);
    this.requests.delete(connection);
    if (reply) this.idle.push(connection);
    return reply;
  }

  cutRequests(): void {
    for (const connection of this.requests) connection.close();
  }

  /** Requests that it has not answered, or for a worker, transactions that it has not committed. */
  workInFlight(): number {
    return this.role === "web" ? this.requests.size : this.relay.openTransactions();
  }
}
