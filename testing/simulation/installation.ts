// The product under test, on a database of its own. No other file of the simulation imports any of its code.
import { randomBytes } from "node:crypto";
import { Pool } from "undici";
import { closeContext, openContext, transaction } from "@/lib/kernel/context";
import { wakeUps } from "@/lib/kernel/duty";
import { createLogger } from "@/lib/kernel/log";
import { loadSettings } from "@/lib/kernel/settings";
import { createKey } from "@/lib/oversight/auth/keys";
import { addUser } from "@/lib/oversight/people/add";
import { VERIFY } from "@/lib/oversight/verification/duties";
import { OUTBOX_DUTY } from "@/lib/registers/outbox/store";
import { prepareInstallation } from "@/lib/service/host/startup";
import { DUTIES } from "@/lib/service/worker/duties";
import { createRequestHandler } from "@/server/request-handler";
import { serveOnLoopback } from "@/tools/scratch/loopback";
import { createMigratedDatabase } from "../database";

export { default as provideDatabaseServer } from "../global-setup";
export { sampleCertificate, signAsSample } from "@/lib/providers/paypal/sample-certificate";
export { serveOnLoopback };

/** These take a jump of the clock for silence, or start work that no step asked for. Any other duty runs. */
const LEFT_OUT = /^(heartbeat|watch |tell owners|schedule |pull month-end|follow up |retention)/;
const MAX_RUNS = 2000;

export type Installation = Awaited<ReturnType<typeof install>>;

export async function install(start: Date, brokenDuties: string[] = []) {
  const database = await createMigratedDatabase();
  const front = await serveOnLoopback((request, response) => handle(request, response));
  const adminKey = randomBytes(24).toString("hex");
  const settings = loadSettings({
    DATABASE_URL: database.databaseUrl,
    QUITTANCE_PUBLIC_URL: front.url,
    QUITTANCE_SECRET_KEY: randomBytes(32).toString("hex"),
    QUITTANCE_ADMIN_EMAIL: "admin@example.com",
    QUITTANCE_ADMIN_KEY: adminKey,
    QUITTANCE_PRIVATE_HOSTS: "127.0.0.1",
  });

  // Each look at the clock moves it, so that no two things happen at one instant.
  let nowMs = start.getTime();
  const errors: string[] = [];
  const log = createLogger("error", { write: (line) => errors.push(line) });
  const ctx = openContext(settings, { now: () => new Date(nowMs++), pause: async () => {}, log });
  const handle = createRequestHandler(ctx);
  await prepareInstallation(ctx);

  const financeKey = (name: string) =>
    transaction(ctx, async (tx) => {
      const { id } = await addUser(tx, { email: `${name}@example.com`, role: "finance" });
      return (await createKey(tx, { userId: id, role: "admin" }, { name, role: "finance" })).key;
    });
  const keys = { admin: adminKey, first: await financeKey("first"), second: await financeKey("second") };

  const duties = DUTIES.filter(({ name, watches }) => !watches && !LEFT_OUT.test(name) && !brokenDuties.includes(name));
  const woken = new Set<string>();
  for (const { name } of duties) wakeUps(ctx).on(name, () => woken.add(name));
  const server = new Pool(front.url);

  return {
    server,
    keys,
    /** What the product logged as errors. */
    errors,

    setTime(time: Date) {
      nowMs = time.getTime();
    },

    /** Runs the worker's duties, one at a time, until none has work. */
    async work({ send = false, verify = false }) {
      const due = duties.filter(({ name }) => (send || name !== OUTBOX_DUTY) && (verify || name !== VERIFY));
      const { signal } = new AbortController();
      const next = () => due.find(({ name }) => woken.has(name));
      // Some duties are never woken, and find by polling what others have left for them.
      for (let runs = 0, isBusy = true; isBusy;) {
        const runsBefore = runs;
        for (const { name } of due) woken.add(name);
        for (let duty = next(); duty; duty = next()) {
          const { name } = duty;
          if (++runs > MAX_RUNS) throw new Error(`The duty "${name}" never rests.`);
          woken.delete(name);
          const fail = (err: unknown) => ctx.log.error({ err, duty: name }, "a duty failed");
          if (await duty.run(ctx, signal).catch(fail)) woken.add(name);
        }
        isBusy = runs - runsBefore > new Set(due.map(({ name }) => name)).size;
      }
    },

    async remove() {
      await server.close();
      front.close();
      await closeContext(ctx);
      await database.remove();
    },
  };
}
