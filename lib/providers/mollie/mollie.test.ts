import { expect, test } from "vitest";
import { bareSource, after, NOW } from "@/testing/providers";
import { briefly, readEveryRow } from "@/testing/statements";
import { InvalidData } from "../contract/provider";
import { mollieCall, mollieEvent, molliePart, molliePayment, mollieSigned, money } from "./samples";

const source = bareSource("mollie");
const arrival = (body, headers = {}) => ({ headers, body: Buffer.from(body), receivedAt: NOW });
const payment = molliePayment("60.00", {}, NOW);

test("a signed event verifies under any of several signatures, with or without the prefix", () => {
  // Derived from the documented scheme: Mollie publishes no vector.
  const right = "34398922ce1ec3df6a7eec70c6d5b96e341e648678e30fdff4d25de3e0d10540";
  const causeOf = (header, secret = "secret") =>
    source.verify(arrival('{"id":"event_1"}', { "x-mollie-signature": header }), secret);
  for (const header of [right, `sha256=${right}`, `sha256=${"0".repeat(64)}, sha256=${right}`])
    expect(causeOf(header)).toBeUndefined();
  expect(causeOf(`sha256=${"0".repeat(64)}`)).toMatch(/does not match/);
  expect(source.verify({ ...mollieSigned("{}")(""), receivedAt: NOW }, "")).toMatch(/no signing secret/);
});

test("a classic call names one payment and nothing else, and its answer must be that payment", () => {
  expect(source.verify(arrival("id=tr_7UhSN1zuXS"))).toBeUndefined();
  for (const body of ["id=ord_kEn1PlbGa", "id=tr_a&x=1", "id=tr_a/../../keys", "id=tr_a\n", `id=tr_${"a".repeat(200)}`])
    expect(source.verify(arrival(body))).toMatch(/does not name one payment/);
  const answered = source.arrive(mollieCall(payment));
  expect(source.verify({ ...answered, body: Buffer.from("id=tr_other") })).toMatch(/another payment/);
  expect(bareSource("mollie", { signedOnly: true }).verify(answered)).toMatch(/only signed/);
});

test("refunds and chargebacks come to the same in any order, and the payment stays paid", () => {
  const refund = molliePart("refund", payment, "15.00", {}, NOW);
  const chargeback = molliePart("chargeback", payment, "45.00", {}, NOW);
  const as = (status) => mollieCall(payment, { ...refund, status });
  for (const [told, refunded, disputed] of [
    [[as("queued"), as("pending")], "0", "0"],
    [[as("pending"), as("processing")], "15", "0"],
    [[as("refunded"), as("failed")], "0", "0"],
    [[as("refunded"), mollieEvent("chargeback.received", chargeback)], "15", "45"],
    [
      [mollieCall(payment, chargeback), mollieCall(payment, { ...chargeback, reversedAt: after(60).toISOString() })],
      "0",
      "0",
    ],
  ])
    for (const order of [told, told.toReversed()])
      expect(source.books(...order)).toMatchObject({ status: "paid", received: "60", refunded, disputed });
});

test("of a payment that is captured in parts, only those count", () => {
  const authorized = { ...payment, status: "authorized" };
  const [first, failed] = ["succeeded", "failed"].map((status) =>
    molliePart("capture", payment, "20.00", { status }, NOW),
  );
  const partly = mollieCall(authorized, first, failed);
  expect(source.books(mollieCall(authorized))).toMatchObject({ status: "authorized", received: "0" });
  expect(source.books(partly).received).toBe("20");
  expect(source.books(mollieCall({ ...payment, amountCaptured: money("35.00") }), partly).received).toBe("35");
});

test("the reference, the customer and why a card failed are read", () => {
  const details = {
    cardLabel: "Visa",
    cardNumber: "4242",
    failureReason: "insufficient_funds",
    cardHolder: "A. Visser",
  };
  const fields = { status: "failed", method: "creditcard", details, billingAddress: { email: "a@example.com" } };
  expect(source.books(mollieCall({ ...payment, ...fields, metadata: { order_id: 12345 } }))).toMatchObject({
    reference: "12345",
    email: "a@example.com",
    particulars: { customerName: "A. Visser", failure: { code: "insufficient_funds" } },
  });
  expect(source.books(mollieCall(payment)).reference).toBeNull();
  expect(bareSource("mollie", { descriptionIsReference: true }).books(mollieCall(payment)).reference).toBe(
    payment.description,
  );
});

test("what is not documented reaches a person, and what moves no money is ignored", () => {
  for (const odd of [mollieEvent("dispute.created", payment), mollieCall({ ...payment, status: "settled" })])
    expect(() => source.translate(odd)).toThrow(InvalidData);
  for (const type of ["hook.ping", "payment-link.paid"])
    expect(source.translate(mollieEvent(type, payment))).toHaveProperty("ignored");
});

const EXPORT = `Date,"Payment method",Currency,Amount,Status,ID,Description,"Consumer name","Consumer bank account","Consumer BIC","Settlement currency","Settlement amount","Settlement reference","Amount refunded"
"2026-12-01 10:00:00",ideal,EUR,60.00,paidout,tr_a,"Order 1",,,,EUR,60.00,1234.2612.01,0.00
"2026-12-01 11:00:00",ideal,EUR,9.00,expired,tr_b,"Order 2",,,,,,,
"2026-12-01 12:00:00",refund,EUR,-15.00,refunded,re_a,"Order 1",,,,EUR,-15.00,1234.2612.01,
"2026-12-01 13:00:00",creditcard,EUR,-45.00,chargeback,chb_a,"Order 1",,,,EUR,-45.00,1234.2612.01,
"2026-12-01 23:59:59",,EUR,-1.21,,,"Withheld fees MOL-NL-R2026.1",,,,EUR,-1.21,1234.2612.01,
"2026-12-01 23:59:59",,EUR,-7.00,,,"Something new",,,,EUR,-7.00,1234.2612.01,`;

test("its export needs no mapping, and its fees are left out where an access token has pulled them", async () => {
  const read = async (options) => (await readEveryRow(EXPORT, { provider: "mollie", ...options })).map(briefly);
  expect(await read()).toEqual([
    "payment tr_a 60 EUR",
    "payment tr_b 9 EUR",
    "refund ? re_a 15 EUR",
    "dispute ? chb_a 45 EUR",
    "fee 1.21 EUR",
    expect.stringMatching(/^unknown: .*Something new/),
  ]);
  expect((await read({ pointId: "pfl_a" }))[4]).toMatch(/^aside: Booked from/);
});
