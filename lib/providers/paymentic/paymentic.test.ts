import { expect, test } from "vitest";
import {
  paymenticEvent,
  paymenticPaid,
  paymenticRefund,
  paymenticTransaction,
} from "@/lib/providers/paymentic/samples";
import { bareSource } from "@/testing/providers";
import { notified, startReconciling, transactionAt } from "@/testing/reconciliation";

const { books, translate } = bareSource("paymentic");

test("the commission is booked once, and only with the payment", () => {
  const change = (status) => paymenticTransaction("T", status, "100.00", { commission: "1.29" });
  expect(books(change("PENDING"))).toMatchObject({ incomplete: false, lines: [] });
  expect(books(change("PAID"), change("PAID")).fees).toEqual({ PLN: "1.29" });
});

test.each([
  [["CREATED", "ACCEPTED", "PENDING"], "0"],
  [["DONE", "PENDING"], "4"],
  [["REJECTED", "DONE"], "0"],
])("a refund that was %j takes back %s", (statuses, refunded) => {
  const refunds = statuses.map((status) => paymenticRefund("T", "R", status, "4.00"));
  expect(books(paymenticPaid(), ...refunds).refunded).toBe(refunded);
});

test.each(["CANCELED", "CANCELLED"])("%s is canceled", (word) => {
  expect(books(paymenticTransaction("T", word, "1.00")).status).toBe("canceled");
});

test.each([
  [{ amount: 10 }, /^amount must be a decimal in a string/],
  [{ amount: "1.005" }, /^amount must be .* at most 2 decimals, but is "1.005"/],
  [{ amount: "1,50" }, /^amount must be/],
  [{ currency: null }, /^currency is missing/],
  [{ status: "constructor" }, /^status must be one of CREATED/],
  [{ transactionId: "" }, /^transactionId must be/],
])("%j is invalid data", (fields, message) => {
  expect(() => translate(paymenticPaid("10.00", fields))).toThrow(message);
});

test("two notifications that are wrong in the same way share a fault", () => {
  const faults = ["1.005", "-7.00"].map((amount) => {
    try {
      return translate(paymenticPaid(amount));
    } catch (error) {
      return error.fault;
    }
  });
  expect(faults).toEqual(Array(2).fill("amount must be a decimal in a string, not negative, with at most 2 decimals."));
});

test("an unknown status says how much is at risk", () => {
  const atRisk = { amount: "7.5", currency: "PLN" };
  expect(() => translate(paymenticTransaction("T", "NOVEL", "7.50"))).toThrow(expect.objectContaining({ atRisk }));
});

test("BLIK events move no money", () => {
  expect(translate(paymenticEvent("PAYMENT.TRANSACTION_BLIK_STATUS_CHANGED", {}))).toHaveProperty("ignored");
});

test("a pull finds what is PAID and not captured, and the gap ends with the capture", async () => {
  const app = await startReconciling();
  const held = { autoCapture: false, isCaptured: false };
  const transactions = [
    transactionAt("TAKEN"),
    transactionAt("CARD", { ...held, paymentMethod: "CARD" }),
    transactionAt("OTHER", held),
    transactionAt("LOST", { ...held, commission: "0.19" }),
  ];
  const source = await app.addPulledSource(transactions);
  await app.deliver(source, ...["TAKEN", "CARD", "OTHER"].map((id) => notified(id)));
  const run = await app.reconcile(source);
  expect(run.found).toEqual(["missing_here LOST", "status_differs CARD", "status_differs OTHER"]);
  await app.apply(run.gap("LOST"));
  expect(await app.balances(source)).toEqual(["PLN 30.00 received"]);
  const atRisk = async () =>
    (await app.openExceptions(source)).flatMap(({ kind, amount }) => (kind === "gap" ? amount : []));
  expect(await atRisk()).toEqual(["10.00", "10.00"]);

  for (const one of transactions.slice(1, 3)) one.isCaptured = true;
  app.clock.advance(1000);
  expect([(await app.reconcile(source)).found, await atRisk()]).toEqual([[], []]);
});
