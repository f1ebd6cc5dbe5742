import { expect, test } from "vitest";
import { toDecimal } from "@/db/micros";
import { derivePayment } from "@/lib/books/payments/derive";
import { startApp } from "@/testing/app";
import { connectSource } from "@/testing/fake-account";
import { after, bareSource, NOW } from "@/testing/providers";
import { Fields } from "../toolkit/fields";
import { paypalPayment, paypalRow } from "./sample-objects";
import { paypalEvent } from "./samples";
import { parseRow, partRecord, saleRecord } from "./search-rows";

const source = bareSource("paypal");
const payment = paypalPayment(10_000, "EUR", { id: "CAPTURE", fee: 350, reference: "order-7", at: NOW });
const paid = paypalEvent("PAYMENT.CAPTURE.COMPLETED", payment.capture());
const refund = (id, size, seconds, fields?) =>
  paypalEvent("PAYMENT.CAPTURE.REFUNDED", payment.refund(id, size, after(seconds), fields));
const reversal = (size, seconds, id = "REVERSAL") =>
  paypalEvent("PAYMENT.CAPTURE.REVERSED", payment.refund(id, size, after(seconds)));
const dispute = (seconds, outcome?, fields = {}) =>
  paypalEvent("CUSTOMER.DISPUTE.UPDATED", {
    ...payment.dispute("PP-D-1", after(100), { outcome, updatedAt: after(seconds) }),
    ...fields,
  });
const [opened, lost, won] = [
  dispute(100),
  dispute(300, "RESOLVED_BUYER_FAVOUR"),
  dispute(300, "RESOLVED_SELLER_FAVOUR"),
];
const euros = (value) => ({ currency_code: "EUR", value });

test.each([
  ["an open dispute moves nothing", [opened], "0", "0", "needs_response"],
  [
    "a reversal holds the money while it is open",
    [opened, reversal(10_000, 200), dispute(250)],
    "100",
    "0",
    "needs_response",
  ],
  ["a lost dispute is a loss", [opened, lost], "100", "0", "lost"],
  ["a lost dispute and its reversal are one loss", [opened, reversal(10_000, 200), lost], "100", "0", "lost"],
  ["also if the reversal comes last", [lost, reversal(10_000, 400)], "100", "0", "lost"],
  ["a win brings the reversal back", [opened, reversal(10_000, 200), won], "0", "0", "won"],
  ["a refund that settles it is not a second loss", [opened, refund("R", 10_000, 200), lost], "0", "100", "lost"],
  [
    "nor is a part that was offered",
    [
      refund("R", 3000, 200),
      dispute(300, "ACCEPTED", { dispute_outcome: { outcome_code: "ACCEPTED", amount_refunded: euros("30.00") } }),
    ],
    "0",
    "30",
    "lost",
  ],
  ["an earlier refund does not explain a loss", [refund("R", 10_000, 50), lost], "100", "100", "lost"],
  [
    "nor does a refund explain a reversal",
    [refund("R", 10_000, 150), reversal(10_000, 200), lost],
    "100",
    "100",
    "lost",
  ],
  ["an appeal needs a response, and the money stays where it was", [lost, dispute(400)], "100", "0", "needs_response"],
  ["so does one against a win", [won, dispute(400)], "0", "0", "needs_response"],
  [
    "where PayPal pays the buyer itself, nothing is presumed",
    [opened, dispute(300, "RESOLVED_WITH_PAYOUT")],
    "0",
    "0",
    "closed",
  ],
])("%s", (_rule, events, disputed, refunded, state) => {
  for (const order of [events, events.toReversed()]) {
    const books = source.books(paid, ...order);
    expect(books).toMatchObject({ received: "100", disputed, refunded });
    expect(books.parts.filter(({ kind }) => kind === "dispute")).toMatchObject([{ id: "PP-D-1", standing: { state } }]);
  }
});

test("a case takes one reversal, the nearest of its amount, and any other counts beside it", () => {
  const second = dispute(900_000, "RESOLVED_BUYER_FAVOUR", { dispute_id: "PP-D-2", create_time: after(800_000) });
  expect(source.books(paid, won, second, reversal(10_000, 800_010)).disputed).toBe("100");
  expect(source.books(paid, lost, reversal(6000, 200, "A"), reversal(4000, 210, "B")).disputed).toBe("100");
  expect(source.books(paid, won, reversal(10_000, 200, "A"), reversal(2000, 150, "B")).disputed).toBe("20");
});

const returned = paypalRow({ code: "T1202", gross: 10_000, currency: "EUR", at: after(350), referenceId: "REVERSAL" });
/** PayPal's own record that a reversal has come back. */
const undone = partRecord(parseRow(new Fields(returned.resource)), "CAPTURE");
const lostAt = (seconds, fields?) => dispute(seconds, "RESOLVED_BUYER_FAVOUR", fields);
const small = { dispute_amount: euros("20.00") };

test.each([
  ["a second chargeback after a win", [reversal(10_000, 200), won, reversal(10_000, 400, "AGAIN"), lostAt(500)], "100"],
  [
    "a second chargeback that is won too",
    [reversal(10_000, 200), won, reversal(10_000, 400, "AGAIN"), dispute(500, "RESOLVED_SELLER_FAVOUR")],
    "0",
  ],
  ["a win after two partial reversals", [reversal(6000, 200, "A"), reversal(4000, 210, "B"), won], "0"],
  ["a small win beside a large reversal", [reversal(10_000, 200), dispute(300, "DENIED", small)], "100"],
  ["a loss whose reversal came days before its case", [reversal(10_000, -300_000), lost], "100"],
  ["a win of a case that came days after a reversal", [reversal(10_000, -300_000), won], "100"],
  [
    "a loss that is stated in the buyer's currency",
    [reversal(10_000, 200), lostAt(300, { dispute_amount: { currency_code: "USD", value: "108.00" } })],
    "100",
  ],
])("%s", (_rule, events, disputed) => {
  for (const order of [events, events.toReversed()]) expect(source.books(paid, ...order).disputed).toBe(disputed);
});

test("what PayPal's records say of a case's money overrules what its outcome lets one presume", () => {
  const disputedAfter = (...events) => {
    const facts = events.flatMap((event) => source.translate(event).payment.facts);
    return toDecimal(derivePayment([...facts, ...undone.reading.payment.facts]).disputed);
  };
  expect(disputedAfter(paid, reversal(10_000, 200), lost, lostAt(900))).toBe("0");
  expect(disputedAfter(paid, reversal(10_000, 200), reversal(10_000, 400, "AGAIN"), lostAt(900))).toBe("100");
  expect(disputedAfter(paid, reversal(10_000, 200), won, reversal(10_000, 320, "AGAIN"))).toBe("100");
});

const other = (fields = {}) => lostAt(600, { dispute_id: "PP-D-2", create_time: after(500), ...fields });

test.each([
  ["two lost cases and one reversal", [lost, other(), reversal(10_000, 200)], "100", ["100"]],
  ["two lost cases and no reversal", [lost, other(small)], "100", ["20"]],
  ["a small reversal and a larger case", [lostAt(300, small), reversal(2000, 200), other()], "20", ["100"]],
  ["a case lost on appeal and an old reversal", [reversal(10_000, -300_000), won, lostAt(900)], "100", ["100"]],
  [
    "two lost cases with a reversal each",
    [lost, other(), reversal(10_000, 200), reversal(10_000, 510, "B")],
    "200",
    [],
  ],
  [
    "a lost case and one that was won back",
    [reversal(10_000, 200), won, other({ create_time: after(200_000) })],
    "100",
    [],
  ],
])("a second loss is booked only on a record of its money: %s", (_rule, events, disputed, doubted) => {
  for (const order of [events, events.toReversed()]) {
    const books = derivePayment([paid, ...order].flatMap((event) => source.translate(event).payment.facts));
    expect([toDecimal(books.disputed), books.problems.map(({ amount }) => toDecimal(amount))]).toEqual([
      disputed,
      doubted,
    ]);
  }
});

test("a second lost case is an exception until its own reversal comes", async () => {
  const app = await startApp({ now: NOW });
  const { source, address } = await connectSource(app, "paypal");
  const standing = async () => [
    (await app.list("/payments"))[0].disputed,
    (await app.list("/exceptions", { status: "open" })).map(({ kind, amount }) => `${kind} ${amount}`),
  ];
  await app.deliver(source, ...[paid, lostAt(300, small), reversal(2000, 200), other(small)].map(address));
  expect(await standing()).toEqual(["20.00", ["dispute_unclear 20.00"]]);
  await app.deliver(source, address(reversal(2000, 610, "SECOND")));
  expect(await standing()).toEqual(["40.00", []]);
});

test("a fee in the search keeps its own currency", () => {
  const { resource } = payment.row();
  resource.transaction_info.fee_amount = { currency_code: "CNY", value: "-27.00" };
  const { facts } = saleRecord(parseRow(new Fields(resource)), 0).reading.payment;
  expect(facts.filter(({ kind }) => kind === "fee")).toMatchObject([{ amount: "27", currency: "CNY" }]);
});

test("reversals without a dispute add up, and a loss is dated by its outcome", () => {
  expect(source.books(paid, reversal(2000, 10, "A"), reversal(3000, 20, "B")).disputed).toBe("50");
  expect(source.books(paid, opened, lost).lines.find(({ kind }) => kind === "dispute").at).toBe(after(300).getTime());
});

test("a refund counts once it completes, with the fee that it returns, until it fails", () => {
  const pending = paypalEvent("PAYMENT.REFUND.PENDING", payment.refund("R", 4000, after(10), { status: "PENDING" }));
  const done = refund("R", 4000, 20, { returnedFee: 100 });
  const failed = paypalEvent("PAYMENT.REFUND.FAILED", {
    ...payment.refund("R", 4000, after(30), { status: "FAILED" }),
    seller_payable_breakdown: undefined,
  });
  expect(source.books(paid, pending)).toMatchObject({ refunded: "0", fees: { EUR: "3.5" } });
  expect(source.books(done, paid, pending)).toMatchObject({ refunded: "40", fees: { EUR: "2.5" } });
  expect(source.books(failed, done, paid, pending)).toMatchObject({ refunded: "0", fees: { EUR: "3.5" } });
});

test("a subscription pays in the first API's shape, whose refunds have either sign", () => {
  const total = (amount) => ({ total: amount, currency: "USD" });
  const sale = {
    id: "SALE",
    state: "completed",
    amount: total("4.99"),
    transaction_fee: { value: "0.44", currency: "USD" },
    invoice_number: "",
    custom: "plan-2",
  };
  const back = (id, amount) =>
    paypalEvent("PAYMENT.SALE.REFUNDED", { id, state: "completed", amount: total(amount), sale_id: "SALE" });
  expect(
    source.books(paypalEvent("PAYMENT.SALE.COMPLETED", sale), back("A", "1.00"), back("B", "-2.00")),
  ).toMatchObject({
    received: "4.99",
    refunded: "3",
    fees: { USD: "0.44" },
    reference: "plan-2",
  });
});

test("what cannot be read is named, with the amount at stake, and an authorisation is no money", () => {
  const orphan = paypalEvent("PAYMENT.CAPTURE.REVERSED", {
    id: "R",
    state: "completed",
    amount: { total: "-0.35", currency: "USD" },
  });
  const atRisk = { amount: "0.35", currency: "USD" };
  expect(() => source.translate(orphan)).toThrow(
    expect.objectContaining({ message: expect.stringMatching(/names no payment/), atRisk }),
  );
  expect(() => source.translate(paypalEvent("PAYMENT.CAPTURE.COMPLETED", payment.capture("HELD")))).toThrow(
    /resource.status/,
  );
  expect(() => source.translate(dispute(300, "SPLIT"))).toThrow(/outcome_code/);
  expect(source.translate(paypalEvent("PAYMENT.AUTHORIZATION.CREATED", payment.capture()))).toHaveProperty("ignored");
});

test("each capture of an order is a payment with the order's customer, and a dispute has its deadline", async () => {
  const app = await startApp({ now: after(500) });
  const { source, address } = await connectSource(app, "paypal");
  const second = paypalEvent("PAYMENT.CAPTURE.COMPLETED", {
    ...payment.capture(),
    id: "SECOND",
    amount: euros("20.00"),
  });
  const order = paypalEvent("CHECKOUT.ORDER.APPROVED", payment.order());
  for (const event of [paid, order, second, opened]) await app.deliver(source, address(event));
  const customer = { email: "buyer@example.com", name: "Sample Buyer" };
  expect(await app.list("/payments")).toMatchObject([
    { externalId: "SECOND", received: "20.00", customer },
    { externalId: "CAPTURE", received: "100.00", reference: "order-7", customer },
  ]);
  expect(await app.list("/notifications", { state: "waiting" })).toEqual([]);
  expect(await app.list("/disputes")).toMatchObject([
    { externalId: "PP-D-1", status: "needs_response", respondBy: after(100 + 864_000).toISOString() },
  ]);
});
