import { once } from "node:events";
import { connect, createServer, type AddressInfo, type Socket } from "node:net";
import postgres from "postgres";

/** How Postgres ends each answer inside an open transaction, and outside one. */
const IN_TRANSACTION = Buffer.from("Z\0\0\0\x05T");
const IDLE = Buffer.from("Z\0\0\0\x05I");
/** How a client ends the first half of a statement, whose second half it sends when that is answered. */
const FLUSH = Buffer.from("H\0\0\0\x04");

const endsWith = (chunk: Buffer, tail: Buffer) => chunk.subarray(-tail.length).equals(tail);

interface Link {
  near: Socket;
  far: Socket;
  inTransaction: boolean;
  silent: boolean;
}

export type Relay = Awaited<ReturnType<typeof relayTo>>;

/** Stands between a process and its database, where it sees open transactions and can cut or silence connections. */
export async function relayTo(databaseUrl: string) {
  const { path, host, port } = postgres(databaseUrl).options;
  const links = new Set<Link>();
  const live = () => [...links].filter(({ silent }) => !silent);

  const server = createServer({ noDelay: true, allowHalfOpen: true }, (near) => {
    const far = path ? connect(path) : connect({ port: port[0], host: host[0], noDelay: true });
    const link: Link = { near, far, inTransaction: false, silent: false };
    links.add(link);
    far.on("data", (chunk: Buffer) => {
      if (endsWith(chunk, IN_TRANSACTION)) link.inTransaction = true;
      else if (endsWith(chunk, IDLE)) link.inTransaction = false;
    });
    near.on("data", (chunk: Buffer) => {
      if (link.inTransaction && !link.silent && endsWith(chunk, FLUSH)) relay.onHalfStatement(chunk);
    });
    far.on("error", () => link.silent || near.destroy());
    near.on("error", () => {});
    near.on("close", () => link.silent || drop(link));
    near.pipe(far).pipe(near);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  function drop(link: Link): void {
    link.near.destroy();
    link.far.destroy();
    links.delete(link);
  }

  const own = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const relay = {
    databaseUrl: Object.assign(new URL(databaseUrl), { host: own, search: "sslmode=disable" }).href,
    openTransactions: () => live().filter(({ inTransaction }) => inTransaction).length,
    /** Called while a client is in a transaction, between the halves of a statement. */
    onHalfStatement: (_firstHalf: Buffer): unknown => undefined,
    cut: () => live().forEach(drop),
    /** Nothing passes on the open connections ever again, not even their end. New ones work. Gives their number. */
    silence(): number {
      const open = live();
      for (const link of open) {
        link.silent = true;
        link.near.unpipe().resume();
        link.far.unpipe().resume();
      }
      return open.length;
    },
    /** Lets Postgres learn of the silent connections whose client has gone, as TCP does in the end. */
    sweep(): void {
      for (const link of links) if (link.silent && (link.near.readableEnded || link.near.destroyed)) drop(link);
    },
    close() {
      server.close();
      links.forEach(drop);
    },
  };
  return relay;
}
