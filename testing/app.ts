import assert from "node:assert/strict";
import { onTestFinished } from "vitest";
import { makeCalls } from "@/lib/intake/calls/run";
import { processInbox } from "@/lib/intake/inbox/process";
import { closeContext, openContext } from "@/lib/kernel/context";
import { loadSettings } from "@/lib/kernel/settings";
import { createKey } from "@/lib/oversight/auth/keys";
import { addUser } from "@/lib/oversight/people/add";
import { randomHex } from "@/lib/providers/sampling/notification";
import { newSecret } from "@/lib/oversight/samples/samplers";
import { prepareInstallation } from "@/lib/service/host/startup";
import { runDueWork, startWorker } from "@/lib/service/worker/worker";
import { createRequestHandler } from "@/server/request-handler";
import { apiClient } from "./api-client";
import { createMigratedDatabase } from "./database";
import { serve } from "./loopback";

/** Runs with the real clock until it is set; then it stands still between calls. */
function createClock(start) {
  let fixed = start && new Date(start).getTime();
  let aheadMs = 0;
  return {
    now: () => new Date((fixed ?? Date.now()) + aheadMs),
    advance: (ms) => {
      aheadMs += ms;
    },
    set: (time) => {
      fixed = new Date(time).getTime();
      aheadMs = 0;
    },
  };
}

/**
 * The product without its pages, on real HTTP and a database of its own, until the test ends. No background work
 * runs unless the test asks for it.
 */
export async function startApp({ now = undefined, env = {}, database = undefined } = {}) {
  database ??= await createMigratedDatabase();
  onTestFinished(() => database.remove());
  const requests = { handle: undefined };
  const url = await serve((request, response) => requests.handle(request, response));
  const key = randomHex(48);
  const clock = createClock(now);
  const settings = loadSettings({
    DATABASE_URL: database.databaseUrl,
    QUITTANCE_PUBLIC_URL: url,
    QUITTANCE_SECRET_KEY: randomHex(64),
    QUITTANCE_ADMIN_EMAIL: "admin@example.com",
    QUITTANCE_ADMIN_KEY: key,
    QUITTANCE_PRIVATE_HOSTS: "127.0.0.1",
    QUITTANCE_LOG_LEVEL: "error",
    ...env,
  });

  /** What another process on the same database would have. */
  function newContext() {
    const opened = openContext(settings, clock);
    onTestFinished(() => closeContext(opened));
    return opened;
  }

  const ctx = newContext();
  const { setupLink } = await prepareInstallation(ctx);
  requests.handle = createRequestHandler(ctx);
  const admin = apiClient(url, key);
  const sql = ctx.client;
  const [{ id: adminId }] = await sql`select id from users`;

  /** Posts a notification: `{ headers, body }`, or a simulated one, which is signed now. */
  async function send(source, notification) {
    const { headers, body } =
      typeof notification === "function" ? notification(source.secret, clock.now()) : notification;
    const reply = await fetch(`${url}/api/hooks/${source.slug}`, { method: "POST", headers, body });
    return { status: reply.status, ok: reply.ok, headers: reply.headers, text: await reply.text() };
  }

  async function drainInbox() {
    do while (await processInbox(ctx));
    while (await makeCalls(ctx));
  }

  return {
    ...admin,
    url,
    key,
    adminId,
    setupLink,
    ctx,
    sql,
    clock,
    newContext,
    send,
    drainInbox,

    /** Sends all at once, expects each to be acknowledged, and processes them. */
    async deliver(source, ...notifications) {
      for (const reply of await Promise.all(notifications.map((notification) => send(source, notification))))
        assert.ok(reply.ok, `intake answered ${reply.status}: ${reply.text}`);
      await drainInbox();
    },

    /** Runs every duty of the worker until nothing is due. */
    async work() {
      assert.deepEqual(await runDueWork(ctx, 30_000), { finished: true, failed: [] });
    },

    startWorker(on = ctx) {
      const worker = startWorker(on);
      onTestFinished(() => worker.stop());
      return worker;
    },

    async addSource(provider = "paymentic", options = {}) {
      const secret = newSecret(provider);
      const input = { slug: `${provider}-${randomHex(8)}`, provider, mode: "live", secret, ...options };
      const source = await admin.api("POST", "/sources", input);
      const [{ id }] = await sql`select id from sources where slug = ${source.slug}`;
      return { ...source, id, secret: input.secret };
    },

    /** Another person, with a key in their role. The role `app` gives a key of the admin's. */
    async addPerson(role) {
      const email = `${role}-${randomHex(8)}@example.com`;
      const id = role === "app" ? adminId : (await addUser(ctx, { email, role })).id;
      const made = await createKey(ctx, { userId: id, role: "admin" }, { name: role, role });
      return { id, email, key: made.key, ...apiClient(url, made.key) };
    },
  };
}
