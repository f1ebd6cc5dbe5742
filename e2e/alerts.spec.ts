import { startMailServer } from "@/testing/alerts";
import { expect, expectAccessible, test } from "./support/test";

test.use({ settings: { QUITTANCE_WORKER: "off" } });

test("the web process tells of a killed worker by email, and a new worker gives the all-clear", async ({
  page,
  product,
  request,
}) => {
  test.slow();
  const mailbox = await startMailServer();
  const subjects = () => mailbox.mails.map(({ subject }) => subject);
  const monitor = async () => (await request.get("/api/v1/monitor")).status();
  const worker = await product.startWorker();
  await expect.poll(monitor).toBe(200);

  await page.goto("/");
  await page.getByRole("link", { name: "Set up alerts" }).click();
  const email = page.getByRole("group", { name: "Email" });
  await email.getByRole("button", { name: "Set up" }).click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Host").fill(mailbox.channel.host);
  await dialog.getByLabel("Port", { exact: true }).fill(String(mailbox.channel.port));
  await dialog.getByLabel("Encryption").selectOption("none");
  await dialog.getByLabel("From").fill(mailbox.channel.from);
  await expectAccessible(page);
  await dialog.getByRole("button", { name: "Save" }).click();
  await expect(page.getByText("No alert channel is set up")).toBeHidden();
  await email.getByRole("button", { name: "Send a test" }).click();
  await expect(email).toContainText("The test was sent");
  expect(mailbox.take()).toHaveLength(1);

  await worker.stop("SIGKILL");
  await product.sql`update watch set worker_seen_at = worker_seen_at - interval '2 minutes'`;
  expect(await monitor()).toBe(503);
  await page.reload();
  await expect(page.getByText("No worker is running", { exact: true })).toBeVisible();
  await expectAccessible(page);
  await expect.poll(subjects, { timeout: 60_000 }).toEqual(["[Quittance] Urgent: Worker stopped"]);

  await product.startWorker();
  await expect.poll(subjects, { timeout: 30_000 }).toContain("[Quittance] All clear: Worker stopped");
  expect(await monitor()).toBe(200);
  await mailbox.close();
});
