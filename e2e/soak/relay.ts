import { once } from "node:events";
import { connect, createServer, type AddressInfo, type Socket } from "node:net";
import postgres from "postgres";

/** How Postgres ends each answer inside an open transaction, and outside one. */
const IN_TRANSACTION = Buffer.from("Z\0\0\0\x05T");
const IDLE = Buffer.from("Z\0\0\0\x05I");

export type Relay = Awaited<ReturnType<typeof relayTo>>;

/** Stands between a process and its database, where it sees open transactions and can cut connections without a word. */
export async function relayTo(databaseUrl: string) {
  const { path, host, port } = postgres(databaseUrl).options;
  const sockets = new Set<Socket>();
  const inTransaction = new Set<Socket>();
  const server = createServer({ noDelay: true }, (near) => {
    const far = path ? connect(path) : connect({ port: port[0], host: host[0], noDelay: true });
    sockets.add(near);
    far.on("data", (chunk: Buffer) => {
      const tail = chunk.subarray(-IDLE.length);
      if (tail.equals(IN_TRANSACTION)) inTransaction.add(near);
      else if (tail.equals(IDLE)) inTransaction.delete(near);
    });
    far.on("error", () => near.destroy());
    near.on("error", () => {});
    near.on("close", () => {
      far.destroy();
      sockets.delete(near);
      inTransaction.delete(near);
    });
    near.pipe(far).pipe(near);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const own = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const cut = () => sockets.forEach((socket) => socket.destroy());
  return {
    databaseUrl: Object.assign(new URL(databaseUrl), { host: own, search: "" }).href,
    openTransactions: () => inTransaction.size,
    cut,
    close() {
      server.close();
      cut();
    },
  };
}
