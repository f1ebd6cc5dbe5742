// The app's endpoint. It judges order as messages come, and keeps a few bytes for each payment.
import type { IncomingMessage, ServerResponse } from "node:http";
import { seededRandom } from "@/lib/providers/sampling/random";
import { centsOf, type Findings } from "./findings";
import { numberOf, STATUSES } from "./provider";

/** Out of this many messages, one is refused and a hundred are handled slowly, which lets a later one overtake. */
const ODDS = 5000;
const SLOW = 100;
const SLOW_MS = 10;
const ACKNOWLEDGEMENT = { "content-type": "text/plain", "content-length": 2 };

export class Receiver {
  /** By payment: what its last message said. */
  readonly revision: Uint8Array;
  readonly status: Uint8Array;
  readonly refunded: Int32Array;
  readonly walletRevisions = new Map<string, number>();
  /** Each top-up's key, with the id of the message that said it had settled. */
  readonly settled = new Map<string, unknown>();
  readonly inFlight = new Set<ServerResponse>();
  messages = 0;
  repeats = 0;
  private readonly random;

  constructor(
    seed: string,
    payments: number,
    private readonly findings: Findings,
  ) {
    this.random = seededRandom(`${seed}:receiver`);
    this.revision = new Uint8Array(payments);
    this.status = new Uint8Array(payments);
    this.refunded = new Int32Array(payments);
  }

  readonly listener = (request: IncomingMessage, response: ServerResponse): void => {
    let body = "";
    request.on("data", (chunk) => (body += chunk));
    request.on("end", () => {
      const luck = this.random.below(ODDS);
      if (luck === 0) {
        response.writeHead(500).end();
        return;
      }
      const handle = () => {
        this.inFlight.delete(response);
        this.take(JSON.parse(body), request.headers["webhook-id"]);
        response.writeHead(200, ACKNOWLEDGEMENT).end("OK");
      };
      if (luck > SLOW) return handle();
      this.inFlight.add(response);
      setTimeout(handle, SLOW_MS);
    });
  };

  /** The messages in hand are taken, but their sender never learns of it. */
  cut(): void {
    for (const response of this.inFlight) response.destroy();
  }

  private isAsTold(payment: number, { status, refunded }): boolean {
    return STATUSES[this.status[payment]] === status && this.refunded[payment] === centsOf(refunded);
  }

  private take({ type, data }, id: unknown): void {
    if (type === "top_up.settled") {
      if ((this.settled.get(data.key) ?? id) !== id) this.findings.add("doubled", `Top-up ${data.key} settled twice`);
      this.settled.set(data.key, id);
    }
    const payment = data.walletId ? undefined : numberOf(data.externalId);
    const last = payment === undefined ? (this.walletRevisions.get(data.walletId) ?? 0) : this.revision[payment];
    if (data.revision === last && payment !== undefined && !this.isAsTold(payment, data))
      this.findings.add("wrong", `${data.externalId}: two messages of revision ${last} say different things`);
    if (data.revision <= last) {
      this.repeats++;
      return;
    }
    this.messages++;
    if (data.revision !== last + 1)
      this.findings.add("out of order", `${data.walletId ?? data.externalId}: revision ${data.revision} after ${last}`);
    if (payment === undefined) {
      this.walletRevisions.set(data.walletId, data.revision);
      return;
    }
    this.revision[payment] = data.revision;
    this.status[payment] = STATUSES.indexOf(data.status);
    this.refunded[payment] = centsOf(data.refunded);
  }
}
