import { expect, onTestFinished, test } from "vitest";
import { HOUR_MS } from "@/lib/kernel/durations";
import { paymenticPaid } from "@/lib/providers/paymentic/samples";
import { sendNotices } from "@/lib/registers/outbox/notices/notify";
import { startMailServer } from "@/testing/alerts";
import { startApp } from "@/testing/app";
import { addEndpoint, announcer, refuse, send } from "@/testing/outbox";
import { watchEndpoints } from "./endpoint-silence";
import { tellOwners } from "./tell";

const now = "2026-03-02T10:00:00Z";
const reason = "the customer is waiting";

test("a pause that holds messages is counted at once, and reaches the endpoint's owner after an hour", async () => {
  const app = await startApp({ now });
  const sam = await app.addPerson("support");
  const endpoint = await addEndpoint(app, undefined, { paused: true, ownerId: sam.id });
  async function openAfter(ms) {
    app.clock.advance(ms);
    await watchEndpoints(app.ctx);
    return app.list("/exceptions", { status: "open" });
  }
  expect(await openAfter(2 * HOUR_MS)).toEqual([]);
  await announcer(app)("a1");
  expect((await app.api("GET", "/outbox")).heldByPause).toBe(1);
  expect(await openAfter(HOUR_MS - 1)).toEqual([]);
  expect(await openAfter(1)).toMatchObject([{ kind: "sending_paused", owner: { id: sam.id } }]);
  await endpoint.change({ paused: false });
  expect(await openAfter(0)).toEqual([]);
  await app.api("PATCH", "/outbox", { paused: true, reason });
  expect(await openAfter(0)).toMatchObject([{ cause: expect.stringContaining("the whole outbox") }]);
});

test("each exception that is made urgent falls due sooner, and is named in an alert of its own", async () => {
  const app = await startApp({ now });
  const mailbox = await startMailServer();
  onTestFinished(mailbox.close);
  await app.api("PUT", "/channels", mailbox.channel);
  const source = await app.addSource();
  for (let count = 0; count < 3; count++) await app.deliver(source, paymenticPaid("ten"));
  async function mails() {
    await tellOwners(app.ctx);
    await sendNotices(app.ctx, AbortSignal.timeout(30_000));
    return mailbox.take();
  }
  await mails();
  for (const { id } of (await app.list("/exceptions")).slice(1)) {
    const { dueAt } = await app.api("POST", `/exceptions/${id}/reschedule`, { severity: "urgent", reason });
    expect(dueAt).toBe("2026-03-02T14:00:00.000Z");
    expect(await mails()).toMatchObject([{ text: expect.stringContaining(`/exceptions/${id}`) }]);
    expect(await mails()).toEqual([]);
  }
});

test("a corrected address is tried at once", async () => {
  const app = await startApp({ now });
  const [wrong, right] = [await addEndpoint(app, refuse), await addEndpoint(app, undefined, { paused: true })];
  await announcer(app)("a1");
  await send(app);
  await wrong.change({ url: (await right.read()).url });
  await send(app);
  expect(right.names()).toEqual(["a1"]);
});

test("dismissed rejections stay stored, and warn no more until another comes", async () => {
  const app = await startApp({ now });
  const { slug } = await app.addSource();
  const junk = () => app.send({ slug, provider: "paymentic", secret: "not the secret" }, paymenticPaid("1.00"));
  const read = async () => (await app.api("GET", `/sources/${slug}/intake`)).rejections;
  await junk();
  expect(await app.api("POST", `/sources/${slug}/dismiss-rejections`, { reason })).toEqual({ changed: 1 });
  expect(await read()).toMatchObject({ kept: 1, sinceVerified: 0, givesUpAt: null });
  await junk();
  expect(await read()).toMatchObject({ kept: 2, sinceVerified: 1 });
});
