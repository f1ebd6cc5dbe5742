// The simulation's own parts. `npm test` then runs it with `npm run simulate`.
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { inventHistory, type History } from "./history";
import { play } from "./play";
import { shrink } from "./shrink";

test("only the file that starts the product imports any of its code", () => {
  const files = readdirSync(import.meta.dirname, { recursive: true, encoding: "utf8" });
  const reachesOut = (file: string) =>
    [...readFileSync(path.join(import.meta.dirname, file), "utf8").matchAll(/ from "([@.][^"]+)";/g)].some(
      ([, name = ""]) => name.startsWith("@/") || path.join(path.dirname(file), name).startsWith(".."),
    );
  expect(files.filter((file) => file.endsWith(".ts") && reachesOut(file))).toEqual(["installation.ts"]);
});

test("leaving an action out changes no other step of a seed", () => {
  const { steps } = inventHistory(7);
  expect(steps.some(({ action }) => action === "upload")).toBe(true);
  expect(inventHistory(7, ["upload"]).steps).toEqual(steps.filter(({ action }) => action !== "upload"));
});

test("a failing history shrinks to the steps that it needs", async () => {
  const has = ({ steps }: History, wanted: string) => steps.some(({ action }) => action === wanted);
  const fail = async (histories: History[]) => histories.map((each) => has(each, "upload") && has(each, "deliver"));
  const { steps, truth, closeAt } = await shrink(inventHistory(7), fail);
  expect(steps.map(({ action }) => action).sort()).toEqual(["deliver", "upload"]);
  expect([truth.invoices, truth.wallets, closeAt]).toEqual([[], [], undefined]);
});

test("it notices a product that stops comparing statements, checking due dates or telling the app", async () => {
  const payment = { tick: 1, outcome: "paid", amount: 5000, fee: 0, notifiesFee: true } as const;
  const payments = ["p1", "p2"].map((name) => ({ ...payment, name, parts: [] }));
  const invoices = [{ name: "i1", amount: 9000, currency: "PLN", dueAt: 5 }];
  const steps = [
    { tick: 0, action: "lose", event: "p1-ended" },
    { tick: 0, action: "makeInvoice", name: "i1" },
  ];
  const truth: History["truth"] = {
    provider: "mapped",
    layouts: ["plain"],
    payments,
    invoices,
    movements: [],
    wallets: [],
  };
  const brokenDuties = ["reconcile files", "check due dates", "outbox"];
  const [played] = await play([{ seed: 0, truth, steps }], { brokenDuties });
  expect([...new Set(played?.findings.map(({ kind }) => kind))]).toEqual([
    "a payment is wrong by more than its gaps say",
    "invoice_short does not name the difference",
    "the app's last news of a payment is wrong",
  ]);
});
