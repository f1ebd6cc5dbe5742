// Steps of people in finance, around a shop that was paid last month.
import { expect } from "@playwright/test";
import { addMonths } from "@/lib/kernel/calendar/months";
import { paymenticTransaction } from "@/lib/providers/paymentic/samples";
import { addShop } from "./payments";

export const MONTH = addMonths(new Date().toISOString().slice(0, 7), -1);
export const AT = `${MONTH}-15T12:00:00Z`;
export const GROUNDS = { Reason: "Checked with the provider", Evidence: "Ticket 7" };

export const paid = (id, amount) =>
  paymenticTransaction(id, "PAID", amount, { commission: null }, { at: new Date(AT) });
export const listed = (id, amount, fee = "") => `${id},${amount},PLN,paid,${AT},${fee}`;
export const csv = (...rows) => ["id,amount,currency,status,date,fee", ...rows].join("\n");
export const button = (within, name) => within.getByRole("button", { name, exact: true });

export async function shopWith100(product) {
  const shop = await addShop(product);
  await product.ctx.client`update sources set created_at = ${`${MONTH}-01T00:00:00Z`}`;
  await shop.pay(paid("A", "100.00"));
  await shop.expectReceived("100.00");
  return shop;
}

export async function upload(api, content) {
  const form = new FormData();
  for (const [name, value] of Object.entries({ source: "shop", from: `${MONTH}-15`, to: `${MONTH}-16` }))
    form.set(name, value);
  form.set("file", new Blob([content]), "statement.csv");
  const path = `/reconciliations/${(await api.post("/reconciliations", form)).id}`;
  await expect.poll(async () => (await api.get(path)).status).toBe("done");
  return path;
}

export async function fillIn(page, opener, fields = {}) {
  await page.getByRole("button", { name: opener }).click();
  const dialog = page.getByRole("dialog");
  for (const [label, value] of Object.entries(fields)) await dialog.getByLabel(label, { exact: true }).fill(value);
  return dialog;
}

export async function submit(dialog, ...names) {
  for (const name of names) await button(dialog, name).click();
  await expect(dialog).toBeHidden();
}

export async function approveWhatWaitsOn(page, path) {
  await page.goto(path);
  await page.getByRole("link", { name: "Open the proposal" }).first().click();
  await submit(await fillIn(page, "Approve"), "Approve and post");
}
