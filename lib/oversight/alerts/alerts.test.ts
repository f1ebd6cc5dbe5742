import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { transaction } from "@/lib/kernel/context";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "@/lib/kernel/durations";
import { paymenticPaid } from "@/lib/providers/paymentic/samples";
import { healExceptions } from "@/lib/registers/exceptions/raise";
import { sendNotices } from "@/lib/registers/outbox/notices/notify";
import { sendDue } from "@/lib/registers/outbox/sending/send-due";
import { raise, startMailServer } from "@/testing/alerts";
import { startApp } from "@/testing/app";
import { serve } from "@/testing/loopback";
import { watchBacklog } from "./backlog-silence";
import { standInForWorker } from "./duties";
import { watchEndpoints } from "./endpoint-silence";
import { CONFIRMATION_MS } from "./silence";
import { watchSources } from "./source-silence";
import { tellOwners } from "./tell";
import { beat } from "./worker-silence";

const ADMIN = "admin@example.com";
const { signal } = new AbortController();

async function setUp({ channel = true } = {}) {
  const app = await startApp({ now: "2026-03-02T10:00:00Z" });
  const mailbox = await startMailServer();
  onTestFinished(mailbox.close);
  if (channel) await app.api("PUT", "/channels", mailbox.channel);
  const sam = await app.addPerson("support");
  const source = await app.addSource("paymentic", { slug: "shop", supportOwnerId: sam.id });
  async function mails() {
    await tellOwners(app.ctx);
    await sendNotices(app.ctx, signal);
    return mailbox.take();
  }
  const subjects = async () => (await mails()).map(({ to, subject }) => [to, subject.replace("[Quittance] ", "")]);
  return { app, mailbox, sam, source, mails, subjects };
}

test("3,000 failures of one cause are one email to their owner, and one all-clear", async () => {
  const { app, sam, source, mails } = await setUp();
  const drafts = Array.from({ length: 3000 }, (_, index) => ({
    key: `failure ${index}`,
    sourceId: source.id,
    amount: 2_500_000n,
    currency: "EUR",
  }));
  await raise(app.ctx, ...drafts);
  await Promise.all([tellOwners(app.newContext()), tellOwners(app.newContext())]);
  const [alert, ...others] = await mails();
  expect(others).toEqual([]);
  expect(alert).toMatchObject({
    to: sam.email,
    subject: "[Quittance] Assigned: Invalid data (shop), 3,000 exceptions",
  });
  expect(alert.text).toContain("At risk: 7500.00 EUR.");
  expect(alert.text).toContain(`${app.url}/exceptions/groups/`);

  const heal = (some) =>
    transaction(app.ctx, (tx) =>
      healExceptions(
        tx,
        some.map(({ key }) => ({ key, because: "It was booked." })),
      ),
    );
  await heal(drafts.slice(1));
  expect(await mails()).toEqual([]);
  await heal(drafts);
  expect(await mails()).toMatchObject([
    { to: sam.email, subject: "[Quittance] All clear: Invalid data (shop)", text: expect.stringContaining("booked") },
  ]);
  expect(await mails()).toEqual([]);
});

test("more of the same is told after a pause that lengthens", async () => {
  const { app, source, mails } = await setUp();
  const toldAt = [];
  for (let minute = 0; minute <= 30; minute++) {
    await raise(app.ctx, { sourceId: source.id });
    if ((await mails()).length > 0) toldAt.push(minute);
    app.clock.advance(MINUTE_MS);
  }
  expect(toldAt).toEqual([0, 5, 25]);
});

test("an assignment reaches the new owner, unless they took it themselves", async () => {
  const { app, sam, source, mails } = await setUp();
  const [kim, lee] = [await app.addPerson("support"), await app.addPerson("support")];
  await raise(app.ctx, { sourceId: source.id });
  await mails();
  const [{ id }] = await app.list("/exceptions");
  await sam.api("POST", `/exceptions/${id}/assign`, { ownerId: kim.id });
  expect(await mails()).toMatchObject([{ to: kim.email, text: expect.stringContaining(`Assigned by ${sam.email}.`) }]);
  await lee.api("POST", `/exceptions/${id}/assign`, { ownerId: lee.id });
  expect(await mails()).toEqual([]);
});

test("urgent work goes to its owner, escalates to the admins when overdue, and is recalled daily", async () => {
  const { app, sam, source, mails, subjects } = await setUp();
  await raise(app.ctx, { sourceId: source.id, kind: "processing_failed" }, { sourceId: source.id, severity: "low" });
  expect(await subjects()).toEqual([[sam.email, "Urgent: Processing failed (shop), and 1 more"]]);
  const overdue = [ADMIN, sam.email].map((to) => [to, "Overdue: Processing failed (shop)"]);
  app.clock.advance(4 * HOUR_MS - 1);
  expect(await subjects()).toEqual([]);
  app.clock.advance(1);
  expect(await subjects()).toEqual(overdue);
  app.clock.advance(DAY_MS - 1);
  expect(await subjects()).toEqual([]);
  app.clock.advance(1);
  expect(await subjects()).toEqual(overdue);

  const [{ id }] = await app.list("/exceptions", { kind: "processing_failed" });
  await sam.api("POST", `/exceptions/${id}/close`, { resolution: "dismissed", reason: "A drill", evidence: "T-1" });
  const text = expect.stringContaining(`Closed by ${sam.email}: A drill`);
  expect(await mails()).toMatchObject([
    { to: ADMIN, text },
    { to: sam.email, text },
  ]);
});

test("an alert that the mail server turns away is retried, and shows as failing meanwhile", async () => {
  const { app, mailbox, mails } = await setUp();
  mailbox.busy = true;
  await raise(app.ctx, {});
  expect(await mails()).toEqual([]);
  expect((await app.api("GET", "/alerts/status")).channels).toEqual([
    { kind: "email", failingSince: expect.any(String) },
  ]);
  mailbox.busy = false;
  app.clock.advance(MINUTE_MS);
  expect(await mails()).toHaveLength(1);
  expect((await app.api("GET", "/alerts/status")).channels).toEqual([{ kind: "email", failingSince: null }]);
});

test("the first channel hears of what was already open, and Slack gets it as plain text", async () => {
  const { app, sam, source, mails } = await setUp({ channel: false });
  await raise(app.ctx, { sourceId: source.id, cause: "The reference <!channel> is unknown." });
  await mails();
  expect((await app.api("GET", "/alerts/status")).channels).toEqual([]);
  const posts = [];
  const slack = await serve(async (request, response) => {
    posts.push(await json(request));
    response.end("ok");
  });
  await app.api("PUT", "/channels", { kind: "slack", url: `${slack}/services/secret-path` });
  await mails();
  expect(posts).toHaveLength(1);
  expect(posts[0].text).toContain("&lt;!channel&gt;");
  expect(posts[0].text).toContain(`Owner: ${sam.email}.`);
  expect(JSON.stringify([await app.list("/channels"), await app.list("/audit")])).not.toContain("secret-path");
});

test("a stopped worker is told by the process that noticed, and is plain to an outside monitor", async () => {
  const { app, mailbox, subjects } = await setUp();
  const monitor = async () => (await fetch(`${app.url}/api/v1/monitor`)).status;
  expect(await monitor()).toBe(503);
  await app.work();
  app.clock.advance(2 * MINUTE_MS - 1);
  expect(await monitor()).toBe(200);
  app.clock.advance(1);
  expect(await monitor()).toBe(503);
  await standInForWorker(app.ctx, signal);
  app.clock.advance(CONFIRMATION_MS);
  await standInForWorker(app.ctx, signal);
  expect(mailbox.take()).toMatchObject([{ to: ADMIN, subject: "[Quittance] Urgent: Worker stopped" }]);

  await beat(app.ctx);
  expect(await monitor()).toBe(200);
  expect(await subjects()).toEqual([[ADMIN, "All clear: Worker stopped"]]);
});

test("starting after a night switched off raises nothing", async () => {
  const { app, source } = await setUp();
  await app.work();
  await app.send(source, paymenticPaid());
  app.clock.advance(12 * HOUR_MS);
  await standInForWorker(app.ctx, signal);
  await watchBacklog(app.ctx);
  await app.work();
  app.clock.advance(CONFIRMATION_MS);
  await standInForWorker(app.ctx, signal);
  await watchBacklog(app.ctx);
  expect(await app.list("/exceptions")).toEqual([]);
});

test("a backlog reaches the source's owner, and clears itself", async () => {
  const { app, sam, source, subjects } = await setUp();
  await app.send(source, paymenticPaid());
  app.clock.advance(5 * MINUTE_MS);
  await watchBacklog(app.ctx);
  app.clock.advance(CONFIRMATION_MS);
  await watchBacklog(app.ctx);
  await beat(app.ctx);
  expect((await app.call("GET", "/monitor")).json.message).toBe("The inbox is behind.");
  expect(await subjects()).toEqual([[sam.email, "Urgent: Backlog growing"]]);
  await app.drainInbox();
  await watchBacklog(app.ctx);
  expect(await subjects()).toEqual([[sam.email, "All clear: Backlog growing"]]);
});

test("an endpoint that has failed for an hour reaches its owner", async () => {
  const { app, source, subjects } = await setUp();
  let status = 500;
  const url = await serve((_, response) => response.writeHead(status).end());
  await app.api("POST", "/endpoints", { url, mode: "live", ack: "any_2xx" });
  await app.deliver(source, paymenticPaid());
  await app.work();
  app.clock.advance(HOUR_MS);
  await watchEndpoints(app.ctx);
  expect(await subjects()).toEqual([[ADMIN, "Urgent: Backlog growing"]]);
  status = 200;
  await sendDue(app.ctx, ["webhook"], signal);
  await watchEndpoints(app.ctx);
  expect(await subjects()).toEqual([[ADMIN, "All clear: Backlog growing"]]);
});

test("a source is quiet after twice its longest pause, and clear when it sends again", async () => {
  const { app, sam, source, subjects } = await setUp();
  const sandbox = await app.addSource("paymentic", { mode: "test" });
  for (let round = 0; round < 30; round++) {
    app.clock.advance(6 * HOUR_MS);
    for (const each of [source, sandbox]) await app.deliver(each, paymenticPaid());
  }
  async function after(ms) {
    app.clock.advance(ms);
    await watchSources(app.ctx);
    return subjects();
  }
  expect(await after(12 * HOUR_MS - 1)).toEqual([]);
  expect(await after(1)).toEqual([[sam.email, "Assigned: Source gone quiet (shop)"]]);
  await app.deliver(source, paymenticPaid());
  expect(await after(MINUTE_MS)).toEqual([[sam.email, "All clear: Source gone quiet (shop)"]]);
});

test("a source with no habit is quiet only by a limit that an admin set", async () => {
  const { app, source } = await setUp();
  await app.deliver(source, paymenticPaid());
  app.clock.advance(30 * DAY_MS);
  async function openWith(quietHours) {
    await app.api("PUT", "/alerts/limits/shop", { quietHours });
    await watchSources(app.ctx);
    return (await app.list("/exceptions", { status: "open" })).map(({ kind }) => kind);
  }
  expect([await openWith(null), await openWith(48), await openWith(0)]).toEqual([[], ["source_quiet"], []]);
});
