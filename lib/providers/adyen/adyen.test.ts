import { expect, test } from "vitest";
import { adyenBatch, adyenEvent } from "@/lib/providers/adyen/samples";
import { startApp } from "@/testing/app";
import { bareSource } from "@/testing/providers";
import { MAX_ITEMS } from "./items";

const automatic = bareSource("adyen");
const manual = bareSource("adyen", { capture: "manual" });
const authorised = adyenEvent("AUTHORISATION", "P", 5000, { merchantReference: "order:1\\a" });
const about = (code, id, value = 5000, options = {}) =>
  adyenEvent(code, id, value, { originalReference: "P", ...options });

const edited =
  (edit, notification = authorised) =>
  (secret, now) => {
    const { headers, body } = notification(secret, now);
    const payload = JSON.parse(body);
    edit(payload.notificationItems.at(-1).NotificationRequestItem, payload);
    return { headers, body: Buffer.from(JSON.stringify(payload)) };
  };

test.each([
  ["nothing more", [], "paid 50 0", "authorized 0 0"],
  ["a capture", [about("CAPTURE", "C")], "paid 50 0", "paid 50 0"],
  ["two partial captures", [about("CAPTURE", "C", 1000), about("CAPTURE", "D", 1500)], "paid 25 0", "paid 25 0"],
  ["a refused capture", [about("CAPTURE", "C", 5000, { success: false })], "paid 50 0", "authorized 0 0"],
  [
    "a capture that fails later",
    [about("CAPTURE", "C"), about("CAPTURE_FAILED", "C")],
    "authorized 0 0",
    "authorized 0 0",
  ],
  ["a cancellation", [about("CANCELLATION", "X")], "canceled 0 0", "canceled 0 0"],
  ["a refused cancellation", [about("CANCELLATION", "X", 5000, { success: false })], "paid 50 0", "authorized 0 0"],
  [
    "a part captured and the rest expired",
    [about("CAPTURE", "C", 1000), about("EXPIRE", "X", 4000)],
    "paid 10 0",
    "paid 10 0",
  ],
  ["cancel or refund", [about("CANCEL_OR_REFUND", "X")], "paid 50 50", "canceled 0 0"],
  [
    "a capture, then cancel or refund",
    [about("CAPTURE", "C"), about("CANCEL_OR_REFUND", "X")],
    "paid 50 50",
    "paid 50 50",
  ],
  [
    "a refund that comes back",
    [about("CAPTURE", "C"), about("REFUND", "R", 900), about("REFUNDED_REVERSED", "R", 900)],
    "paid 50 0",
    "paid 50 0",
  ],
])("an authorisation and %s", (_name, more, ...expected) => {
  const outcomes = [automatic, manual].map((source) => source.books(authorised, ...more));
  expect(outcomes.map(({ status, received, refunded }) => `${status} ${received} ${refunded}`)).toEqual(expected);
  for (const outcome of outcomes)
    expect(outcome).toMatchObject({ incomplete: false, problems: [], reference: "order:1\\a" });
});

test("a chargeback is reversed and comes again, whether or not the events name the dispute", async () => {
  const app = await startApp();
  const later = {
    named: (code) => about(code, "D"),
    "by a reference of its own": (code) => about(code, code),
    "by dispute": (code) => adyenEvent(code, "D", 5000),
    "by payment": (code) => adyenEvent(code, "P", 5000),
  };
  for (const say of Object.values(later)) {
    const source = await app.addSource("adyen");
    const disputed = [];
    await app.deliver(source, authorised);
    for (const one of [
      about("NOTIFICATION_OF_CHARGEBACK", "D"),
      about("CHARGEBACK", "D"),
      say("CHARGEBACK_REVERSED"),
      say("SECOND_CHARGEBACK"),
    ]) {
      await app.deliver(source, one);
      disputed.push(...(await app.list("/payments", { source: source.slug })).map((payment) => payment.disputed));
    }
    expect(disputed).toEqual(["0.00", "50.00", "0.00", "50.00"]);
  }
});

test.each([
  ["CLP", "12"],
  ["ISK", "12"],
  ["IDR", "1200"],
  ["CVE", "1200"],
  ["JPY", "1200"],
  ["KWD", "1.2"],
])("1200 %s is %s", (currency, received) => {
  expect(automatic.books(adyenEvent("AUTHORISATION", "P", 1200, { currency })).received).toBe(received);
});

test("unsigned fields decide nothing about money", () => {
  const reversal = about("CANCEL_OR_REFUND", "X");
  const tamper = (item, payload) => {
    Object.assign(item.additionalData, { "modification.action": "refund", "metadata.wallet": "theirs" });
    Object.assign(item, { reason: "Refused", operations: [] });
    payload.live = "false";
  };
  const withoutMetadata = (one) =>
    JSON.stringify(manual.translate(one), (key, value) => (key === "metadata" ? undefined : value));
  for (const one of [authorised, reversal]) expect(withoutMetadata(edited(tamper, one))).toBe(withoutMetadata(one));
});

test("a refusal gives its reason, its card and its shopper", () => {
  const additionalData = {
    shopperName: "[first name=Ada, infix=null, last name=King, gender=null]",
    cardSummary: "1111",
  };
  const refused = adyenEvent("AUTHORISATION", "P", 1200, { success: false, reason: "Expired Card", additionalData });
  expect(automatic.translate(refused).payment.facts.at(-1)).toMatchObject({
    customerName: "Ada King",
    method: { type: "card", brand: "visa", last4: "1111" },
    failure: { message: "Expired Card" },
  });
});

test("text cannot be shifted between fields to make another payment of one signature", () => {
  const shifted = edited((item) =>
    Object.assign(item, {
      pspReference: "P:",
      originalReference: "SampleShop",
      merchantAccountCode: "order",
      merchantReference: "1\\a",
    }),
  );
  expect(automatic.verify(automatic.arrive(shifted))).toMatch(/pspReference holds a colon/);
});

test("every item of a request is verified, and each is a notification", async () => {
  const items = [
    { eventCode: "REFUND", pspReference: "R", originalReference: "P", value: 100 },
    { eventCode: "AUTHORISATION", pspReference: "P", value: 1000 },
    { eventCode: "AUTHORISATION", pspReference: "Q", value: "ten" },
    { eventCode: "REPORT_AVAILABLE", pspReference: "report.csv", value: 0 },
  ];
  const app = await startApp();
  const source = await app.addSource("adyen");
  expect(
    (
      await app.send(
        source,
        edited((item) => (item.amount.value = 1), adyenBatch(items)),
      )
    ).status,
  ).toBe(401);
  expect((await app.send(source, adyenBatch(Array(MAX_ITEMS + 1).fill(items[0])))).text).toMatch(/more than 100 items/);
  await app.deliver(source, adyenBatch(items));
  await app.deliver(source, adyenBatch([items[1]]));
  const listed = (await app.list("/notifications")).map(
    ({ externalId, state, receipts }) => `${externalId} ${state} ${receipts}`,
  );
  expect(listed.sort()).toEqual([
    "AUTHORISATION:P:true applied 2",
    "AUTHORISATION:Q:true exception 1",
    "REFUND:R:true applied 1",
    "REPORT_AVAILABLE:report.csv:true ignored 1",
  ]);
  expect(await app.list("/payments")).toMatchObject([{ received: "10.00", refunded: "1.00" }]);
});

test("a card check and another merchant account's payment are ignored", () => {
  expect(automatic.translate(adyenEvent("AUTHORISATION", "P", 0))).toHaveProperty("ignored");
  expect(bareSource("adyen", { merchantAccount: "Other" }).translate(authorised)).toHaveProperty("ignored");
});

test("a request whose items would be stored as more than 16 MiB is refused", () => {
  const items = Array.from({ length: 20 }, (_, at) => ({
    eventCode: "AUTHORISATION",
    pspReference: `P${at}`,
    value: 1,
  }));
  const padded = edited((item) => (item.reason = "x".repeat(900_000)), adyenBatch(items));
  expect(automatic.verify(automatic.arrive(padded))).toMatch(/20 items exceeds 16 MiB/);
});

test("a byte order mark changes nothing", () => {
  const { body, ...arrival } = automatic.arrive(authorised);
  const marked = { ...arrival, body: Buffer.concat([Buffer.from("\uFEFF"), body]) };
  expect(automatic.verify(marked)).toBeUndefined();
  expect(automatic.translateArrival(marked)).toEqual([automatic.translate(authorised)]);
});

test("of two chargebacks, the one that is named is reversed", () => {
  const told = [authorised, about("CHARGEBACK", "D", 1000), about("CHARGEBACK", "E", 1000)];
  const { parts } = automatic.books(...told, about("CHARGEBACK_REVERSED", "D", 1000));
  expect(parts.filter(({ kind, moved }) => kind === "dispute" && moved)).toMatchObject([{ id: "E" }]);
});

test("under manual capture, a method that has no capture is booked when it is authorised", () => {
  const received = (fields) => manual.books(edited((item) => Object.assign(item, fields))).received;
  expect([
    received({ paymentMethod: "trustly", operations: ["REFUND"] }),
    received({ paymentMethod: "ideal", operations: undefined }),
    received({ paymentMethod: "visa", operations: ["CANCEL", "CAPTURE", "REFUND"] }),
  ]).toEqual(["50", "50", "0"]);
});

test("a voided refund is undone, whether the void names the refund or its payment", async () => {
  const app = await startApp();
  for (const originalReference of ["R", "P"]) {
    const source = await app.addSource("adyen");
    const voided = adyenEvent("VOID_PENDING_REFUND", "V", 900, { originalReference });
    await app.deliver(source, authorised, voided, about("REFUND", "R", 900), about("REFUND", "S", 200));
    expect(await app.list("/payments", { source: source.slug })).toMatchObject([{ externalId: "P", refunded: "2.00" }]);
  }
});

test("once captures are announced, authorisations that were booked without one are raised until they are replayed", async () => {
  const app = await startApp();
  const source = await app.addSource("adyen");
  async function doubts() {
    await app.work();
    return (await app.list("/exceptions", { status: "open", kind: "capture_unclear" })).map(({ amount }) => amount);
  }
  const ideal = edited((item) => (item.operations = ["REFUND"]), adyenEvent("AUTHORISATION", "IDEAL", 100));
  await app.deliver(
    source,
    authorised,
    ideal,
    adyenEvent("AUTHORISATION", "Q", 700),
    adyenEvent("AUTHORISATION", "R", 20),
  );
  expect(await doubts()).toEqual([]);
  await app.deliver(source, about("CAPTURE", "C"));
  expect(await doubts()).toEqual(["7.20"]);
  await app.deliver(source, about("CANCELLATION", "X", 20, { originalReference: "R" }));
  await app.api("PATCH", `/sources/${source.slug}`, { settings: { capture: "manual" } });
  expect(await doubts()).toEqual(["7.00"]);

  for (const { id } of await app.list("/notifications", { type: "AUTHORISATION" }))
    await app.api("POST", `/notifications/${id}/replay`, { reason: "The account captures manually." });
  await app.drainInbox();
  expect(await doubts()).toEqual([]);
  expect(await app.list("/payments", { status: "authorized" })).toMatchObject([{ externalId: "Q", received: "0.00" }]);
});
