// A real process, since which authorities Node trusts is settled when it starts.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { startMailServer } from "@/testing/alerts";
import { addShop } from "./support/payments";
import { expect, test } from "./support/test";

function selfSigned(file: string) {
  const request = "req -x509 -newkey rsa:2048 -nodes -days 1 -keyout - -subj /CN=sample".split(" ");
  const key = execFileSync("openssl", [...request, "-addext", "subjectAltName=IP:127.0.0.1", "-out", file], {
    stdio: "pipe",
  });
  return { key, cert: readFileSync(file) };
}

test("messages and mail travel over TLS, and only to a server whose certificate is trusted", async ({
  idleProduct: product,
}, testInfo) => {
  const trustedFile = testInfo.outputPath("trusted.pem");
  const trusted = selfSigned(trustedFile);
  const unknown = selfSigned(testInfo.outputPath("unknown.pem"));
  await product.startServer({ NODE_EXTRA_CA_CERTS: trustedFile });
  const { api } = product;

  for (const identity of [unknown, trusted]) {
    const server = createServer(identity, (_, response) => response.writeHead(202).end());
    await once(server.listen(0, "127.0.0.1").unref(), "listening");
    await api.post("/endpoints", { url: `https://127.0.0.1:${server.address().port}/`, mode: "live" });
  }
  await (await addShop(product)).pay();
  await expect
    .poll(async () => (await api.list("/messages")).sort((a, b) => a.state.localeCompare(b.state)))
    .toMatchObject([
      { state: "delivered" },
      { state: "retrying", lastFailure: expect.stringContaining("certificate") },
    ]);

  async function mailsReceived(security, serverOptions) {
    const mailbox = await startMailServer({ disabledCommands: [], ...serverOptions });
    await api.put("/channels", { ...mailbox.channel, security });
    const { ok } = await api.post("/channels/email/test", {});
    await mailbox.close();
    expect(ok).toBe(mailbox.mails.length > 0);
    return mailbox.mails.length;
  }
  expect(await mailsReceived("tls", { ...trusted, secure: true })).toBe(1);
  expect(await mailsReceived("starttls", trusted)).toBe(1);
  expect(await mailsReceived("tls", { ...unknown, secure: true })).toBe(0);
  expect(await mailsReceived("starttls", unknown)).toBe(0);
  expect(await mailsReceived("starttls", { disabledCommands: ["STARTTLS"] })).toBe(0);
});
