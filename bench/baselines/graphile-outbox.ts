// graphile-worker sending one signed request per job, with the batching that its docs advise for throughput.
import { Logger, run } from "graphile-worker";
import { request } from "undici";
import { standardSignature } from "@/lib/providers/standard/signature";
import { DEFAULT_IN_FLIGHT } from "@/lib/registers/outbox/limits";

const { DATABASE_URL, RECEIVER_URL = "", SIGNING_SECRET = "", KEEP_ATTEMPTS } = process.env;

await run({
  logger: new Logger(() => () => {}),
  preset: {
    worker: {
      connectionString: DATABASE_URL,
      concurrentJobs: DEFAULT_IN_FLIGHT,
      maxPoolSize: DEFAULT_IN_FLIGHT + 2,
      localQueue: { size: 500 },
      completeJobBatchDelay: 50,
      failJobBatchDelay: 50,
    },
  },
  taskList: {
    async deliver(payload, helpers) {
      const { id, body } = payload as { id: string; body: string };
      const at = new Date();
      const timestamp = String(Math.floor(at.getTime() / 1000));
      const headers = {
        "content-type": "application/json",
        "webhook-id": id,
        "webhook-timestamp": timestamp,
        "webhook-signature": `v1,${standardSignature(id, timestamp, body, SIGNING_SECRET)}`,
      };
      const reply = await request(RECEIVER_URL, { method: "POST", headers, body });
      const text = await reply.body.text();
      if (KEEP_ATTEMPTS) {
        await helpers.query(
          `insert into message_attempts (endpoint_id, seq, number, at, duration_ms, status, content_type, reply)
           select id, $1, 1, $2, $3, $4, $5, $6 from endpoints`,
          [helpers.job.id, at, Date.now() - at.getTime(), reply.statusCode, reply.headers["content-type"], text],
        );
      }
      if (reply.statusCode !== 200 || text !== "OK") throw new Error(`Not acknowledged: ${reply.statusCode}`);
    },
  },
});
console.log("graphile-worker is running");
