import { once } from "node:events";
import { text } from "node:stream/consumers";
import { SMTPServer } from "smtp-server";
import { transaction } from "@/lib/kernel/context";
import { raiseExceptions } from "@/lib/registers/exceptions/raise";

const unquoted = (body) =>
  decodeURIComponent(
    body
      .replaceAll("=\r\n", "")
      .replaceAll("%", "%25")
      .replace(/=([\dA-F]{2})/g, "%$1"),
  );

function readMail(raw) {
  const end = raw.indexOf("\r\n\r\n");
  const [head, body] = [raw.slice(0, end).replaceAll("\r\n ", " "), raw.slice(end + 4)];
  const decoded = head.includes("quoted-printable") ? unquoted(body) : body;
  return { subject: /^Subject: (.*)$/m.exec(head)[1], text: decoded.replaceAll("\r\n", "\n").trim() };
}

/** A real mail server on loopback. While `busy` it answers 451. */
export async function startMailServer(options = {}) {
  const mailbox = {
    busy: false,
    mails: [],
    take: () => mailbox.mails.splice(0).sort((a, b) => a.to.localeCompare(b.to)),
  };
  const server = new SMTPServer({
    authOptional: true,
    disabledCommands: ["STARTTLS"],
    disableReverseLookup: true,
    closeTimeout: 100,
    ...options,
    async onData(stream, { envelope }, done) {
      const raw = await text(stream);
      if (mailbox.busy) return done(Object.assign(new Error("Try later"), { responseCode: 451 }));
      for (const { address } of envelope.rcptTo) mailbox.mails.push({ to: address, ...readMail(raw) });
      done();
    },
  });
  // A client that refuses the certificate hangs up, which the server reports as an error.
  server.on("error", () => {});
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.server.address();
  const channel = { kind: "email", host: "127.0.0.1", port, security: "none", from: "quittance@example.com" };
  return Object.assign(mailbox, { channel, close: () => new Promise((closed) => server.close(closed)) });
}

/** Raises one exception for each draft, which need only say what is particular to it. */
export function raise(ctx, ...drafts) {
  const whole = (draft) => ({ key: crypto.randomUUID(), kind: "invalid_data", cause: "It has no amount.", ...draft });
  return transaction(ctx, (tx) => raiseExceptions(tx, drafts.map(whole)));
}
