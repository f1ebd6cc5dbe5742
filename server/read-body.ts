import { SECOND_MS } from "@/lib/kernel/durations";
import { Refusal } from "@/lib/kernel/refusal";
import type { Incoming } from "./incoming";

/** What a chunk holds in memory besides its bytes, so that a body sent a byte at a time costs what it should. */
const CHUNK_OVERHEAD_BYTES = 512;
/** A body may pause for this long. */
const PAUSE_LIMIT_MS = 30 * SECOND_MS;

interface Unfinished {
  bytes: number;
  drop(): void;
}

/**
 * The memory that bodies share while they are being read. When it is spent, those that began first are dropped.
 * Refusing the newest would let a few stalled senders shut everyone else out.
 */
export class BodyBudget {
  private readonly bodies = new Set<Unfinished>();
  private bytes = 0;

  constructor(private readonly maxBytes: number) {}

  spend(body: Unfinished, bytes: number): void {
    this.bodies.add(body);
    body.bytes += bytes;
    this.bytes += bytes;
    for (const oldest of this.bodies) {
      if (this.bytes <= this.maxBytes) return;
      oldest.drop();
    }
  }

  release(body: Unfinished): void {
    if (this.bodies.delete(body)) this.bytes -= body.bytes;
  }
}

/** For callers who are not known until their body has been read. */
const STRANGERS = new BodyBudget(64 * 2 ** 20);

/**
 * The whole body, or undefined as soon as it is known to pass `maxBytes`; what follows is discarded, never kept.
 * One that stalls, or is crowded out of the budget, is refused.
 */
export function readBody(
  { headers, body }: Incoming,
  maxBytes: number,
  budget = STRANGERS,
): Promise<Buffer | undefined> {
  return new Promise((resolve, reject) => {
    const stated = Number(headers["content-length"]);
    let chunks: Buffer[] | undefined = [];
    let size = 0;
    let timer: NodeJS.Timeout | undefined;
    const fail = (error: Error) => {
      letGo();
      reject(error);
    };
    const unfinished = { bytes: 0, drop: () => fail(new Refusal(503, "The body came too slowly. Send it again.")) };

    function letGo(): void {
      chunks = undefined;
      clearTimeout(timer);
      budget.release(unfinished);
    }

    body.on("error", () => fail(new Refusal(400, "The request was cut off.")));
    if (stated > maxBytes) return resolve(undefined);
    body.on("data", (chunk: Buffer) => {
      if (!chunks) return;
      size += chunk.length;
      if (size > maxBytes) {
        letGo();
        return resolve(undefined);
      }
      chunks.push(chunk);
      // Most bodies come in one piece.
      if (size === stated) return;
      timer = timer?.refresh() ?? setTimeout(unfinished.drop, PAUSE_LIMIT_MS).unref();
      budget.spend(unfinished, chunk.length + CHUNK_OVERHEAD_BYTES);
    });
    body.on("end", () => {
      if (chunks) resolve(chunks.length === 1 ? chunks[0] : Buffer.concat(chunks));
      letGo();
    });
  });
}
