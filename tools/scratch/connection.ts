// HTTP on a bare socket. A load generator shares the machine with the product, so it must cost next to nothing.
import { connect } from "node:net";

export interface RawReply {
  status: number;
  /** The head and the body, as they came. */
  text: string;
}

export type Connection = ReturnType<typeof openConnection>;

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

/** One keep-alive connection to a loopback port, with one request at a time. */
export function openConnection(port: number) {
  const socket = connect({ port, host: "127.0.0.1", noDelay: true }).setEncoding("latin1");
  const closed = () => socket.errored ?? new Error("The connection closed.");
  let text = "";
  let waiter: { resolve(reply: RawReply): void; reject(error: Error): void } | undefined;
  socket.on("data", (chunk: string) => {
    text += chunk;
    if (!isWhole(text)) return;
    waiter?.resolve({ status: Number(text.slice(9, 12)), text });
    text = "";
  });
  socket.on("error", () => {}).on("close", () => waiter?.reject(closed()));
  return {
    send: (request: Buffer) =>
      new Promise<RawReply>((resolve, reject) => {
        if (socket.destroyed) return reject(closed());
        waiter = { resolve, reject };
        socket.write(request);
      }),
    isOpen: () => socket.writable,
    close: () => socket.destroy(),
  };
}
