import { expect, test } from "vitest";
import { reportAppCredits } from "@/lib/books/wallets/app-credits";
import { DAY_MS } from "@/lib/kernel/durations";
import { startApp } from "@/testing/app";
import { GROUNDS, openExceptions } from "@/testing/exceptions";
import { addWallet } from "@/testing/wallets";

const NOW = "2027-03-01T10:00:00Z";
const CLOSURE = { resolution: "accepted", ...GROUNDS };

test("what an app's key credits to live wallets comes before somebody other than the key's owner", async () => {
  const app = await startApp({ now: NOW });
  const key = await app.addPerson("app");
  const wallet = await addWallet(key, "500.00");
  await addWallet(key, "9000.00", { reference: "trial", mode: "test" });
  async function reported() {
    await reportAppCredits(app.ctx);
    return openExceptions(app, { kind: "second_look" });
  }
  expect(await reported()).toEqual([]);

  const finance = await app.addPerson("finance");
  const [{ id, owner, cause }, ...more] = await reported();
  expect([owner.id, cause, more]).toEqual([
    finance.id,
    expect.stringContaining("500.00 USD to live wallets in 1 credit"),
    [],
  ]);
  const hidings = {
    close: CLOSURE,
    snooze: { until: "2027-03-09T10:00:00Z" },
    assign: { ownerId: app.adminId },
  };
  for (const [verb, fields] of Object.entries(hidings))
    for (const [path, selection] of [[`/exceptions/${id}/${verb}`], [`/exceptions/${verb}`, { ids: [id] }]])
      expect((await app.call("POST", path, { ...fields, ...selection })).status).toBe(403);
  await finance.api("POST", `/exceptions/${id}/close`, CLOSURE);

  await wallet.post("credits", "5.00");
  await wallet.post("credits", "6.00");
  expect(await reported()).toEqual([]);
  app.clock.advance(7 * DAY_MS);
  expect(await reported()).toMatchObject([
    { cause: expect.stringContaining("11.00 USD to live wallets in 2 credits") },
  ]);
  await wallet.post("credits", "600.00");
  expect(await reported()).toHaveLength(2);
});

test("an admin who adds an approver, resets one's password or is rid of the last is seen by somebody else", async () => {
  const app = await startApp({ now: NOW });
  const invite = (email) => app.api("POST", "/people", { email, role: "finance" });
  const asked = async () =>
    (await openExceptions(app, { kind: "second_look" })).map(({ owner, cause }) => [owner.id, cause]);
  const first = await invite("first@example.com");
  expect(await asked()).toEqual([]);

  app.clock.advance(1000);
  const second = await invite("second@example.com");
  await app.api("POST", `/people/${first.id}/reset`, {});
  expect(await asked()).toEqual([
    [first.id, expect.stringContaining("gave the finance role to second@example.com")],
    [second.id, expect.stringContaining("reset the password of first@example.com")],
  ]);

  await app.api("PATCH", `/people/${second.id}`, { role: "support" });
  expect(await asked()).toHaveLength(2);
  await app.api("POST", `/people/${first.id}/remove`, {});
  expect(await asked()).toContainEqual([second.id, expect.stringContaining("no second approver")]);
});
