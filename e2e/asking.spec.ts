import { writeFileSync } from "node:fs";
import { newSecret } from "@/lib/oversight/samples/samplers";
import { expect, expectAccessible, test } from "./support/test";

const rows = Array.from({ length: 1000 }, (_, index) => `P${index},10.00,PLN,paid,2026-12-15T12:00:00Z,FV/${index}`);
const statement = ["id,amount,currency,status,date,reference", ...rows].join("\n");

test("a wrong file asks, and is answered on the command line and in the browser", async ({ product, page }, info) => {
  const secret = newSecret("paymentic");
  await product.api.post("/sources", { slug: "shop", name: "Shop", provider: "paymentic", mode: "live", secret });
  const file = info.outputPath("statement.csv");
  writeFileSync(file, statement);
  const asked = await product.command([
    "reconcile",
    "shop",
    "--from",
    "2026-12-01",
    "--to",
    "2027-01-01",
    "--file",
    file,
  ]);
  expect(asked).toMatchObject({ code: 3, stdout: expect.stringContaining("would raise about 1,000 gaps") });
  const id = /answer (\S+) --confirm/.exec(asked.stdout)[1];
  const answer = (...options: string[]) => product.command(["answer", id, "--reason", "another shop's", ...options]);
  expect(await answer("--confirm", "stale")).toMatchObject({ code: 1, stderr: expect.stringContaining("run again") });
  expect(await answer("--discard")).toMatchObject({ code: 0, stdout: expect.stringContaining("discarded") });

  await page.goto("/reconciliations/new?source=shop");
  await page.getByLabel("First day").fill("2026-12-01");
  await page.getByLabel("Last day").fill("2026-12-31");
  await page.getByLabel("Statement").setInputFiles(file);
  await page.getByRole("button", { name: "Upload and reconcile" }).click();
  await expect(page.getByRole("alert").filter({ hasText: "disagrees almost everywhere" })).toContainText(
    "unknown here",
  );
  await expect(page.getByRole("table", { name: "Both sides" })).toContainText("10,000.00");
  await expectAccessible(page);
  await page.getByRole("button", { name: "Map again" }).click();
  await page.getByRole("button", { name: "Reconcile", exact: true }).click();

  await expect(page.getByRole("table", { name: "Both sides" })).toBeVisible();
  await page.getByRole("button", { name: "Raise the gaps" }).click();
  await page.getByLabel("Reason").fill("The endpoint was never set up.");
  await page.getByRole("dialog").getByRole("button", { name: "Raise the gaps" }).click();
  await page.getByRole("link", { name: "P999" }).click();
  await expect(page.getByText("FV/999")).toBeVisible();
});
