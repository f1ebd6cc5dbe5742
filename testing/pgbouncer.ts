import { existsSync, writeFileSync } from "node:fs";
import path from "node:path";
import { freePort, launch } from "@/tools/scratch/launch";
import { relayTo } from "./relay";

export const findPgBouncer = (): string | undefined =>
  [...(process.env.PATH ?? "").split(path.delimiter), "/usr/sbin"]
    .map((folder) => path.join(folder, "pgbouncer"))
    .find((file) => existsSync(file));

/** Real PgBouncer in transaction mode, with fewer connections to Postgres than its clients have to it. */
export async function startPgBouncer(databaseUrl: string, folder: string) {
  const program = findPgBouncer();
  if (!program) throw new Error("PgBouncer is not installed. On Debian: sudo apt-get install -y pgbouncer");
  // It refuses to run as root, and no other user may enter the cluster's folder to reach the socket.
  const relay = await relayTo(databaseUrl);
  const url = new URL(relay.databaseUrl);
  const [port, file] = [await freePort(), path.join(folder, "pgbouncer.ini")];
  const configuration = [
    "[databases]",
    `* = host=127.0.0.1 port=${url.port} user=postgres`,
    "[pgbouncer]",
    "listen_addr = 127.0.0.1",
    `listen_port = ${port}`,
    "unix_socket_dir =",
    "auth_type = any",
    "pool_mode = transaction",
    "default_pool_size = 16",
    "server_login_retry = 1",
  ];
  writeFileSync(file, `${configuration.join("\n")}\n`);
  const pooler = launch([program, ...(process.getuid?.() === 0 ? ["-u", "nobody"] : []), file], {});
  await pooler.printed("process up");
  url.port = String(port);
  return {
    databaseUrl: url.href,
    async close() {
      await pooler.stop("SIGKILL");
      relay.close();
    },
  };
}
