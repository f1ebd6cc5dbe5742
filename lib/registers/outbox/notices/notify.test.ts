import { once } from "node:events";
import { SMTPServer } from "smtp-server";
import { expect, onTestFinished, test } from "vitest";
import { transaction } from "@/lib/kernel/context";
import { MINUTE_MS } from "@/lib/kernel/durations";
import { startApp } from "@/testing/app";
import { serve } from "@/testing/loopback";
import { addEndpoint, announcer } from "@/testing/outbox";
import { listChannels, removeChannel, saveChannel, testChannel } from "./channels";
import { notify, sendNotices } from "./notify";

const save = (app, input) =>
  transaction(app.ctx, (tx) => saveChannel(tx, { userId: app.adminId, role: "admin" }, input));
const sendAll = (app) => sendNotices(app.ctx, AbortSignal.timeout(30_000));

async function startMailServer() {
  const mailbox = { up: true, letters: [] };
  const server = new SMTPServer({
    allowInsecureAuth: true,
    disabledCommands: ["STARTTLS"],
    disableReverseLookup: true,
    closeTimeout: 100,
    logger: false,
    onAuth: ({ password }, _, done) =>
      password === "hunter2" ? done(null, { user: "mailer" }) : done(new Error("Wrong password")),
    async onData(stream, { envelope, hostNameAppearsAs }, done) {
      const text = Buffer.concat(await stream.toArray()).toString();
      mailbox.greeting = hostNameAppearsAs;
      if (mailbox.up) mailbox.letters.push({ to: envelope.rcptTo.map(({ address }) => address), text });
      done(mailbox.up ? null : new Error("Try later"));
    },
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => new Promise((closed) => server.close(closed)));
  const { port } = server.server.address();
  const input = {
    kind: "email",
    host: "127.0.0.1",
    port,
    security: "none",
    user: "mailer",
    password: "hunter2",
    from: "q@example.com",
  };
  return Object.assign(mailbox, { input });
}

test("a notice is mailed once to each person, and retried while the server refuses it", async () => {
  const app = await startApp();
  const mail = await startMailServer();
  await save(app, mail.input);
  const notice = {
    key: "one",
    subject: "Stuck\r\nBcc: x@example.com",
    text: "Look.",
    emails: ["a@example.com", "b@example.com"],
  };
  mail.up = false;
  await notify(app.ctx, notice);
  await sendAll(app);
  expect(mail.greeting).toBe("example.com");
  expect(await listChannels(app.ctx)).toMatchObject([
    { waiting: 2, lastFailure: expect.stringContaining("Try later") },
  ]);

  mail.up = true;
  await notify(app.ctx, notice);
  app.clock.advance(MINUTE_MS);
  await sendAll(app);
  expect(mail.letters.flatMap(({ to }) => to).sort()).toEqual(notice.emails);
  expect(mail.letters[0].text).not.toMatch(/^Bcc/m);
});

test("a mail server's password is never shown, and is kept only for the same server and user", async () => {
  const app = await startApp();
  const { input } = await startMailServer();
  await save(app, { ...input, password: "wrong" });
  expect(await testChannel(app.ctx, "email", "a@example.com")).toEqual({
    ok: false,
    detail: expect.stringContaining("Wrong password"),
  });
  expect(JSON.stringify(await save(app, input))).not.toContain("hunter2");
  await save(app, { ...input, password: undefined });
  expect((await testChannel(app.ctx, "email", "a@example.com")).ok).toBe(true);
  await expect(save(app, { ...input, user: "other", password: undefined })).rejects.toThrow("password: is required");
  await expect(save(app, { ...input, host: "10.0.0.7" })).rejects.toThrow("QUITTANCE_PRIVATE_HOSTS");

  await save(app, { ...input, security: "starttls" });
  expect(await testChannel(app.ctx, "email", "a@example.com")).toEqual({
    ok: false,
    detail: expect.stringContaining("STARTTLS"),
  });
});

test("Slack gets text as text, even while the outbox is paused, and stays out of the endpoints' way", async () => {
  const app = await startApp();
  const posts = [];
  const url = await serve(async (request, response) => {
    posts.push([request.url, JSON.parse(Buffer.concat(await request.toArray()))]);
    response.end("ok");
  });
  expect(JSON.stringify(await save(app, { kind: "slack", url: `${url}/services/token` }))).not.toContain("token");
  const endpoint = await addEndpoint(app);
  await announcer(app)("a1");
  await sendAll(app);
  expect(endpoint.requests).toEqual([]);

  await app.api("PATCH", "/outbox", { paused: true, reason: "a drill" });
  await notify(app.ctx, {
    key: "one",
    subject: "Stuck",
    text: "<!channel> & co",
    slack: true,
    emails: ["a@example.com"],
  });
  await sendAll(app);
  expect(posts).toEqual([["/services/token", { text: "*Stuck*\n&lt;!channel&gt; &amp; co" }]]);
  expect([await app.list("/endpoints"), await app.list("/messages")]).toMatchObject([
    [{ id: endpoint.id }],
    [{ about: "a1" }],
  ]);
  await transaction(app.ctx, (tx) => removeChannel(tx, "slack"));
  expect(await listChannels(app.ctx)).toEqual([]);
});
