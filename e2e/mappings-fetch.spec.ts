import { hash } from "node:crypto";
import { simulatedApi } from "@/tools/fake-providers/api-replies";
import { serveOnLoopback } from "@/tools/scratch/loopback";
import { expect, expectAccessible, test } from "./support/test";

const SECRET = "the-key-of-an-invented-provider";
const body = JSON.stringify({ order: "A-7", links: [{ rel: "up", href: "/charges/chg-7" }] });
const signature = hash("md5", body + SECRET);
const record = {
  order: "A-7",
  charges: [
    { id: "chg-7", total: "19.90" },
    { id: "chg-8", total: "5.00" },
  ],
};

test("a provider with a plain hash, whose record must be fetched, is described in the editor", async ({
  page,
  product,
  api,
}) => {
  await api.post("/sources", { slug: "tollgate", provider: "configurable", mode: "live", secret: SECRET });
  const field = (label) => page.getByLabel(label, { exact: true });
  const tryIt = page.getByRole("region", { name: "Try it" });
  await page.goto("/sources/tollgate/mapping");
  await field("Sample headers").fill(`X-Signature: ${signature}`);
  await field("Sample body").fill(body);
  await expect(tryIt).toContainText("It matches with the method hash and the algorithm md5");

  await field("Method").selectOption("none");
  await expect(page.getByText("or anyone could book money")).toBeVisible();
  await field("Method").selectOption("hash");
  await field("Algorithm").selectOption("md5");
  await expect(tryIt).toContainText("The sender is verified");

  await page.getByLabel("Fetch the provider's record").check();
  await field("Id to fetch").fill('links[rel=up].href after "/"');
  await field("API address").fill("https://api.example.invalid");
  await field("Record's path").fill("/charges/{id}");
  await page.getByRole("button", { name: "Field to confirm" }).click();
  await field("Request's field").fill("order");
  await field("Sample record").fill(JSON.stringify({ ...record, order: "B-1" }));
  await expect(tryIt).toContainText("does not confirm the request's order");
  await field("Sample record").fill(JSON.stringify(record));

  await field("List of events").fill("charges");
  await page.getByRole("button", { name: "Add payment rule" }).click();
  await field("Payment id").fill("charges[0].id");
  await field("Amount").fill("charges[0].total");
  await field("Unit").selectOption("major");
  await field("Currency").fill("=EUR");
  await field("Status").fill("=paid");
  await expect(tryIt).toContainText("It would be applied");
  await expect(tryIt).toContainText("2 in this request");
  await expectAccessible(page);
  await page.getByRole("button", { name: "Save…" }).click();
  await expect(page.getByRole("dialog")).toContainText("It changes nothing in the books.");
  await page.getByRole("dialog").getByLabel("Reason").fill("As its manual says.");
  await page.getByRole("button", { name: "Save", exact: true }).click();
  await expect(page.getByText("Version 2 is in use")).toBeVisible();

  const provider = simulatedApi(({ pathname }) => ({
    status: pathname === "/charges/chg-7" ? 200 : 404,
    body: record,
  }));
  const server = await serveOnLoopback(provider.listener);
  try {
    await api.patch("/sources/tollgate", { api: { baseUrl: server.url, key: "the-key" } });
    await fetch(`${product.url}/api/hooks/tollgate`, { method: "POST", headers: { "x-signature": signature }, body });
    await expect.poll(async () => (await api.get("/sources/tollgate/balances")).data[0]?.received).toBe("24.90");
  } finally {
    server.close();
  }
});
