import { expect, test } from "vitest";
import { transaction } from "@/lib/kernel/context";
import { readMetrics } from "@/lib/service/monitoring/metrics";
import { paymenticPaid } from "@/lib/providers/paymentic/samples";
import { startApp } from "@/testing/app";
import { serve } from "@/testing/loopback";
import { acknowledge, addEndpoint, announcer, manyNames, refuse, send } from "@/testing/outbox";
import { saveChannel } from "../notices/channels";
import { notify, sendNotices } from "../notices/notify";

/** A context whose pauses end only when the test says so. */
function withHeldPauses(app) {
  const pauses = [];
  const ctx = { ...app.ctx, pause: (ms) => new Promise((end) => pauses.push({ ms, end })) };
  return { ctx, pauses };
}

test("a rate limit leaves a gap after each request, and the lease is kept through the last", async () => {
  const app = await startApp();
  const endpoint = await addEndpoint(app, acknowledge, { rateLimit: 4, headers: { "x-gate": "open" } });
  await announcer(app)(...manyNames(12));
  const { ctx, pauses } = withHeldPauses(app);
  const sending = send(app, ctx);
  for (let sent = 1; sent <= 12; sent++) {
    await expect.poll(async () => (await endpoint.messages({ state: "delivered" })).length).toBe(sent);
    expect([endpoint.requests.length, pauses.length, pauses.at(-1).ms]).toEqual([sent, sent, 250]);
    expect(await app.sql`select from endpoints where lease_until is not null`).toHaveLength(1);
    pauses.at(-1).end();
  }
  await sending;
  expect(endpoint.requests[0].headers["x-gate"]).toBe("open");
});

test("Slack gets one message a second", async () => {
  const app = await startApp();
  let posts = 0;
  const url = await serve((_, response) => response.end(`ok ${++posts}`));
  await transaction(app.ctx, (tx) => saveChannel(tx, { userId: app.adminId, role: "admin" }, { kind: "slack", url }));
  await notify(
    app.ctx,
    ["a", "b"].map((key) => ({ key, subject: key, text: "Look.", slack: true })),
  );
  const { ctx, pauses } = withHeldPauses(app);
  const sending = sendNotices(ctx, AbortSignal.timeout(30_000));
  for (const sent of [1, 2]) {
    await expect.poll(async () => (await app.sql`select from message_attempts`).length).toBe(sent);
    expect([posts, pauses.at(-1).ms]).toEqual([sent, 1000]);
    pauses.at(-1).end();
  }
  await sending;
});

test("the metrics count a provider's repeats and outgoing attempts", async () => {
  const app = await startApp();
  const source = await app.addSource();
  await Promise.all([addEndpoint(app), addEndpoint(app, refuse)]);
  const paid = paymenticPaid();
  await app.deliver(source, paid, paid, paid);
  await send(app);
  const { text } = await readMetrics(app.ctx);
  expect(text).toContain(`quittance_repeats_total{source="${source.slug}"} 2`);
  for (const outcome of ["acknowledged", "failed"])
    expect(text).toContain(`quittance_message_attempts_total{kind="webhook",outcome="${outcome}"} 1`);
});
