import { writeFileSync } from "node:fs";
import { newTransactionId, paymenticTransaction } from "@/lib/providers/paymentic/samples";
import { freePort } from "@/tools/scratch/launch";
import { addShop } from "./support/payments";
import { expect, test } from "./support/test";

test("send and replay do their work, and their exit codes tell a script what happened", async ({ product }) => {
  await addShop(product, "test");
  const sent = await product.command(["send", "shop", "--json"]);
  expect([sent.code, JSON.parse(sent.stdout)]).toMatchObject([0, { payments: 6 }]);
  await expect.poll(() => product.api.list("/notifications", { state: "queued" })).toEqual([]);

  const [{ id }] = await product.api.list("/notifications", { state: "applied" });
  const preview = await product.command(["replay", id, "--preview"]);
  expect(preview.stdout).toBe("Would replay 1: 1 unchanged.\nNo money would move.\n");
  const replayed = await product.command(["replay", id, "--reason", "To be sure", "--json"]);
  expect([replayed.code, JSON.parse(replayed.stdout)]).toMatchObject([0, { status: "done", counts: { unchanged: 1 } }]);
  const stillInvalid = await product.command([
    "replay",
    "--source",
    "shop",
    "--state",
    "exception",
    "--reason",
    "Retry",
  ]);
  expect(stillInvalid).toMatchObject({ code: 3, stdout: expect.stringContaining("Replayed 1: 1 invalid") });

  for (const [args, settings, code, words] of [
    [["replay", "--reason", "Everything"], {}, 2, "ids, or a filter"],
    [["replay", id], {}, 2, "--reason"],
    [["replay", "--from", "2027-01-01 10:00"], {}, 2, "with its zone"],
    [["send", "nowhere"], {}, 1, "no such source"],
    [["send", "shop"], { QUITTANCE_API_KEY: "" }, 1, "Set QUITTANCE_API_KEY"],
    [["send", "shop"], { QUITTANCE_URL: `http://127.0.0.1:${await freePort()}` }, 1, "No answer from"],
  ]) {
    expect(await product.command(args, settings)).toEqual({ code, stdout: "", stderr: expect.stringContaining(words) });
  }
});

test("reconcile exits with 0 when a file agrees, 3 for a gap and 1 when it cannot be read", async ({
  product,
}, info) => {
  const shop = await addShop(product);
  const id = newTransactionId();
  await shop.pay(paymenticTransaction(id, "PAID", "10.00", {}, { at: new Date("2026-12-15T12:00:00Z") }));
  await shop.expectReceived("10.00");

  function reconcile(text: string, ...more: string[]) {
    const file = info.outputPath("statement.csv");
    writeFileSync(file, text);
    return product.command([
      "reconcile",
      "shop",
      "--from",
      "2026-12-01",
      "--to",
      "2027-01-01",
      "--file",
      file,
      ...more,
    ]);
  }
  const agreed = `id,amount,currency,status,date\n${id},10.00,PLN,paid,2026-12-15T12:00:00Z\n`;
  expect(await reconcile(agreed)).toMatchObject({ code: 0, stdout: expect.stringContaining("Gaps found: 0") });
  const withGap = await reconcile(`${agreed}${newTransactionId()},5.00,PLN,paid,2026-12-16T12:00:00Z\n`, "--json");
  expect([withGap.code, JSON.parse(withGap.stdout)]).toMatchObject([3, { openGaps: 1 }]);
  expect(await reconcile("colour,size\nred,large\n")).toMatchObject({ code: 1, stdout: "" });
});
