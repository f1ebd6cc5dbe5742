// A load generator on bare sockets. It shares the machine with what it measures, so it must cost next to nothing.
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";

export function postRequest(path: string, headers: Record<string, string | undefined>, body: Buffer | string): Buffer {
  const lines = Object.entries({ host: "127.0.0.1", ...headers, "content-length": Buffer.byteLength(body) });
  const head = `POST ${path} HTTP/1.1\r\n${lines.map(([name, value]) => `${name}: ${value}\r\n`).join("")}\r\n`;
  return Buffer.concat([Buffer.from(head), Buffer.from(body)]);
}

function isWhole(reply: string): boolean {
  const headEnd = reply.indexOf("\r\n\r\n");
  if (headEnd < 0) return false;
  const length = /^content-length: (\d+)/im.exec(reply)?.[1];
  return length === undefined ? reply.endsWith("\r\n0\r\n\r\n") : reply.length >= headEnd + 4 + Number(length);
}

/** One keep-alive connection, with one request at a time. Gives each reply's status. */
export function openConnection(port: number) {
  const socket = connect({ port, host: "127.0.0.1", noDelay: true }).setEncoding("latin1");
  let reply = "";
  let waiter: { resolve(status: number): void; reject(error: Error): void } | undefined;
  socket.on("data", (chunk: string) => {
    reply += chunk;
    if (!isWhole(reply)) return;
    waiter?.resolve(Number(reply.slice(9, 12)));
    reply = "";
  });
  socket.on("error", (error) => waiter?.reject(error));
  socket.on("end", () => waiter?.reject(new Error("The server closed a connection.")));
  return {
    send: (request: Buffer) =>
      new Promise<number>((resolve, reject) => {
        waiter = { resolve, reject };
        socket.write(request);
      }),
    close: () => socket.destroy(),
  };
}

export interface Pace {
  connections?: number;
  perSecond?: number;
}

interface Load {
  seconds: number;
  latenciesMs: Float64Array;
}

/**
 * Sends every request once, and fails unless each gets a 2xx. With `perSecond` they leave on a schedule, and latency
 * counts from when each was due, so that a stall cannot hide the requests that it held back.
 */
export async function sendAll(
  port: number,
  requests: Buffer[],
  { connections = 64, perSecond = Infinity }: Pace = {},
): Promise<Load> {
  const latenciesMs = new Float64Array(requests.length);
  const unsent = requests.entries();
  const start = performance.now();
  async function work(): Promise<void> {
    const connection = openConnection(port);
    for (const [index, request] of unsent) {
      let due = perSecond === Infinity ? performance.now() : start + (index * 1000) / perSecond;
      if (due > performance.now()) due = await sleep(due - performance.now()).then(() => performance.now());
      const status = await connection.send(request);
      if (status >= 300) throw new Error(`Request ${index} was answered ${status}.`);
      latenciesMs[index] = performance.now() - due;
    }
    connection.close();
  }
  await Promise.all(Array.from({ length: connections }, work));
  return { seconds: (performance.now() - start) / 1000, latenciesMs };
}
