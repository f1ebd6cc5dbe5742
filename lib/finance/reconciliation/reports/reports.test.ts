import { strFromU8, unzipSync } from "fflate";
import { expect, onTestFinished, test } from "vitest";
import { transaction } from "@/lib/kernel/context";
import { saveChannel } from "@/lib/registers/outbox/notices/channels";
import { startMailServer } from "@/testing/alerts";
import { csv, notified, row, startReconciling } from "@/testing/reconciliation";

test("the report reaches its readers, and a large gap is urgent", async () => {
  const app = await startReconciling();
  const mailbox = await startMailServer();
  onTestFinished(mailbox.close);
  await transaction(app.ctx, (tx) => saveChannel(tx, { userId: app.adminId, role: "admin" }, mailbox.channel));
  const source = await app.addSource();
  await app.api("PATCH", `/sources/${source.slug}/reconciliation`, {
    readers: ["cfo@example.com"],
    urgentAbove: "100",
  });
  const run = await app.reconcile(source, csv(row("SMALL", "100.00"), row("LARGE", "100.01")));
  expect([run.gap("SMALL"), run.gap("LARGE")].map(({ exception }) => exception.severity)).toEqual(["normal", "urgent"]);
  await app.work();
  const [mail, ...more] = mailbox.mails.filter(({ to }) => to === "cfo@example.com");
  expect(more).toEqual([]);
  expect(mail.subject).toContain("2026-12-01: 2 gaps");
  expect(mail.text).toContain("Missing here (2): 200.01");
  expect(mail.text).toContain(`/reconciliations/${run.id}`);
});

test("a report is signed once its gaps are closed, downloads with its evidence, and never changes", async () => {
  const app = await startReconciling();
  const source = await app.addSource();
  await app.deliver(source, notified("A"));
  const statement = csv(row("A"), row("=1+1"));
  const run = await app.reconcile(source, statement);
  const sign = () => app.call("POST", `/reconciliations/${run.id}/sign`, { reason: "December is in order" });
  expect((await sign()).json.message).toContain("1 of its gaps is still open");

  const upload = new FormData();
  upload.set("file", new Blob(["the provider's answer"]), "../answer.txt");
  const file = await app.api("POST", "/files", upload);
  expect((await app.call("POST", "/gaps/accept", { reconciliationId: run.id, reason: "a test" })).status).toBe(400);
  await app.api("POST", "/gaps/accept", { reconciliationId: run.id, reason: "a test", fileId: file.id });
  expect((await sign()).json.signedBy.email).toBe("admin@example.com");
  expect((await sign()).status).toBe(409);

  const download = async () => (await app.call("GET", `/reconciliations/${run.id}/report`)).bytes;
  const signed = await download();
  const files = Object.fromEntries(Object.entries(unzipSync(signed)).map(([name, bytes]) => [name, strFromU8(bytes)]));
  expect(files["statement/statement.csv"]).toBe(statement);
  expect(Object.entries(files).filter(([name]) => /^evidence\/[^/]+$/.test(name))).toEqual([
    [expect.any(String), "the provider's answer"],
  ]);
  expect(files["report.txt"]).toContain("December is in order");
  expect(files["gaps.csv"]).toMatch(/^'=1\+1,missing_here,.*,accepted,a test,.*admin@example.com/m);

  app.clock.advance(60_000);
  expect((await app.reconcile(source, csv(row("A"), row("=1+1", "99.00")))).openGaps).toBe(1);
  expect((await download()).equals(signed)).toBe(true);
  await expect(app.sql`update reconciliations set summary = null where id = ${run.id}`).rejects.toThrow("append-only");
  await expect(app.sql`delete from reconciliation_gaps where reconciliation_id = ${run.id}`).rejects.toThrow(
    "append-only",
  );
});
