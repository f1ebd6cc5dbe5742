// What Quittance costs apart from its traffic: time to start, queries when idle, and disk.
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { connect, createServer, type AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { LONGEST_REST_MS } from "@/lib/service/worker/worker";
import type { Scratch } from "@/tools/scratch/installation";
import { freePort, launch } from "@/tools/scratch/launch";
import { column, figure, inRounds, report, secondsOf, spread, type Bench } from "./support/bench";
import { sendPayments } from "./support/intake-sides";
import { residentMib } from "./support/memory";
import { addEndpoint } from "./support/receiver";
import { ROOT, withScratch } from "./support/sides";
import { addShop } from "./support/traffic";

const PAYMENTS = 8000;
const SETTLE_MS = 2000;
/** Long enough for the duties that rest to have their turn. */
const IDLE_MS = LONGEST_REST_MS + 30_000;

async function timeStart(dataDir: string) {
  const port = await freePort();
  const started = performance.now();
  const server = launch(["npm", "start"], { PORT: String(port), QUITTANCE_DATA_DIR: dataDir }, { cwd: ROOT });
  try {
    await server.printed("is running");
    const ready = (performance.now() - started) / 1000;
    const page = await secondsOf(async () => (await fetch(`http://127.0.0.1:${port}/sign-in`)).text());
    return { ready, firstPage: ready + page };
  } finally {
    await server.stop();
  }
}

async function startUp(bench: Bench): Promise<void> {
  const dataDir = await mkdtemp(path.join(tmpdir(), "quittance-bench-"));
  const first = await timeStart(dataDir);
  const { again } = await inRounds(bench, { again: () => timeStart(dataDir) });
  await rm(dataDir, { recursive: true });
  console.log(
    `\nFrom npm start, Postgres included: ready in ${spread(again.map(({ ready }) => ready))} s, first page in`,
    `${spread(again.map(({ firstPage }) => firstPage))} s; ready in ${figure(first.ready)} s with a new data folder.`,
  );
}

/** Passes the server's connections on to Postgres, and counts the statements that it completes. */
async function countStatements({ ctx }: Scratch) {
  const { path: socketPath, host: [host] = [], port: [port = 5432] = [] } = ctx.client.options;
  const counted = { statements: 0 };
  const relay = createServer((client) => {
    const server = socketPath ? connect(socketPath) : connect(port, host);
    for (const socket of [client, server]) socket.on("error", () => socket.destroy());
    client.pipe(server).pipe(client);
    let unread = Buffer.alloc(0);
    server.on("data", (chunk: Buffer) => {
      unread = Buffer.concat([unread, chunk]);
      // A message is a letter and a length. C is CommandComplete.
      while (unread.length >= 5 && unread.length > unread.readUInt32BE(1)) {
        if (unread.toString("latin1", 0, 1) === "C") counted.statements++;
        unread = unread.subarray(1 + unread.readUInt32BE(1));
      }
    });
  }).listen(0, "127.0.0.1");
  await once(relay, "listening");
  const url = new URL(ctx.settings.databaseUrl);
  url.host = `127.0.0.1:${(relay.address() as AddressInfo).port}`;
  // The answer to a request for TLS is no message, and would put the count out of step.
  url.search = "?sslmode=disable";
  return { counted, url: url.href, close: () => relay.close() };
}

async function idle(bench: Bench, scratch: Scratch): Promise<void> {
  await addShop(scratch, "paymentic");
  await addEndpoint(scratch, `http://127.0.0.1:${await freePort()}/never-called`);
  const { counted, url, close } = await countStatements(scratch);
  const { pid } = await scratch.startServer({ DATABASE_URL: url });
  await sleep(SETTLE_MS);
  counted.statements = 0;
  const seconds = await secondsOf(() => sleep(bench.sized(IDLE_MS)));
  console.log(
    `\nIdle: ${figure(counted.statements / seconds)} statements a second, begin and commit included,`,
    `in ${figure(await residentMib(pid))} MiB.`,
  );
  close();
}

const bytesEach = (bench: Bench, provider: "paymentic" | "stripe") => () =>
  withScratch(bench, async (scratch) => {
    const size = async () => Number((await scratch.sql`select pg_database_size(current_database()) as size`)[0]?.size);
    const shop = await addShop(scratch, provider);
    await scratch.startServer();
    const before = await size();
    await sendPayments(scratch, shop, bench.sized(PAYMENTS));
    const [stored] = await scratch.sql`select count(*)::int, avg(body_bytes)::int as body from notifications`;
    return { onDisk: ((await size()) - before) / Number(stored?.count), body: Number(stored?.body) };
  });

export async function run(bench: Bench): Promise<void> {
  await startUp(bench);
  await withScratch(bench, (scratch) => idle(bench, scratch));
  const sizes = await inRounds(
    { rounds: 1 },
    { paymentic: bytesEach(bench, "paymentic"), stripe: bytesEach(bench, "stripe") },
  );
  report(
    "Bytes on disk per notification, with its payment, ledger and indexes",
    column(sizes, ({ onDisk }) => onDisk),
  );
  report(
    "Bytes in its body as sent",
    column(sizes, ({ body }) => body),
  );
}
