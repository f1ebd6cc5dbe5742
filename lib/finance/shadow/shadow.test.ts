import writeXlsx from "write-excel-file/node";
import { expect, test } from "vitest";
import { DAY_MS, MINUTE_MS } from "@/lib/kernel/durations";
import { adyenBatch, adyenEvent } from "@/lib/providers/adyen/samples";
import { startApp } from "@/testing/app";

const MONDAY = { from: "2027-01-04", to: "2027-01-05" };
const ordersOf = (amounts) => amounts.map(([reference, amount, currency = "EUR"]) => ({ reference, amount, currency }));

async function startShop() {
  const app = await startApp({ now: "2027-01-04T12:00:00Z" });
  const source = await app.addSource("adyen");
  const event = (code, id, cents, fields) =>
    app.deliver(source, adyenEvent(code, id, cents, { at: app.clock.now(), ...fields }));
  return {
    app,
    source,
    async pay(order, cents, { id = `P-${order}`, ...fields } = {}) {
      await event("AUTHORISATION", id, cents, { merchantReference: order, ...fields });
      app.clock.advance(MINUTE_MS);
    },
    refund: (order, cents, id = `P-${order}`) =>
      event("REFUND", `R-${id}`, cents, { originalReference: id, merchantReference: order }),
    post: (amounts, fields = {}, client = app) =>
      client.api("POST", "/shadow-comparisons", { mode: "live", ...MONDAY, orders: ordersOf(amounts), ...fields }),
    /** Every open gap, whichever list it belongs to. */
    async open() {
      const gaps = [];
      for (const { id } of await app.list("/shadow-comparisons"))
        gaps.push(...(await app.list(`/shadow-comparisons/${id}/gaps`, { status: "open" })));
      expect(
        (await app.list("/exceptions", { status: "open" })).filter(({ kind }) => kind === "shadow_gap"),
      ).toHaveLength(gaps.length);
      return gaps.map(({ reference, kind }) => `${reference} ${kind}`).sort();
    },
  };
}

test("it finds what was paid and not fulfilled, fulfilled and not paid, or differs, and nothing else", async () => {
  const { app, pay, refund, post, open } = await startShop();
  const owner = await app.addPerson("support");
  for (const order of ["fine", "forgotten", "short", "twice", "lines", "by-id", "net", "gross", "returned", "dollars"])
    await pay(order, 1000);
  await pay("declined", 1000, { success: false });
  await Promise.all([refund("net", 400), refund("gross", 400), refund("returned", 1000)]);
  await app.deliver(
    await app.addSource("adyen", { mode: "test" }),
    adyenBatch([{ eventCode: "AUTHORISATION", pspReference: "T", value: 500, merchantReference: "unpaid" }], false),
  );

  const comparison = await post(
    [
      ["fine", "10"],
      ["short", "12.50"],
      ["twice", "10"],
      ["twice", "10"],
      ["lines", "3"],
      ["lines", "7"],
      ["P-by-id", "10"],
      ["net", "6"],
      ["gross", "10"],
      ["dollars", "10", "USD"],
      ["declined", "10"],
      ["unpaid", "5"],
      ["free", "0"],
    ],
    { ownerId: owner.id },
    await app.addPerson("app"),
  );
  expect(await open()).toEqual([
    "declined fulfilled_not_paid",
    "dollars amount_differs",
    "forgotten paid_not_fulfilled",
    "short amount_differs",
    "twice amount_differs",
    "unpaid fulfilled_not_paid",
  ]);
  expect(comparison).toMatchObject({
    orders: 11,
    openGaps: { paidNotFulfilled: 1, fulfilledNotPaid: 2, amountDiffers: 3 },
  });
  const gaps = await app.list(`/shadow-comparisons/${comparison.id}/gaps`);
  const short = gaps.find(({ reference }) => reference === "short");
  expect(short).toMatchObject({ fulfilled: { amount: "12.50" }, paid: { amount: "10.00" }, owner: { id: owner.id } });
  expect(await app.api("GET", `/exceptions/${short.id}`)).toMatchObject({ amount: "2.50", paymentId: short.paymentId });
  expect(gaps.find(({ reference }) => reference === "twice").cause).toContain("2 times, for 20.00 EUR in all");
});

test("late money ends a gap or opens one, and a person's closure stands until the figures change", async () => {
  const { app, pay, refund, post, open } = await startShop();
  for (const order of ["fine", "forgotten", "accepted"]) await pay(order, 1000);
  const { id } = await post([
    ["fine", "10"],
    ["late", "10"],
    ["accepted", "11"],
  ]);
  const [accepted] = await app.list(`/shadow-comparisons/${id}/gaps`, { kind: "amount_differs" });
  await app.api("POST", `/exceptions/${accepted.id}/close`, {
    resolution: "dismissed",
    reason: "A voucher",
    evidence: "Seen",
  });

  await pay("late", 1000);
  await pay("after the list", 1000);
  await pay("lost", 1000, { at: new Date("2027-01-04T08:00:00Z") });
  await pay("fine", 1000, { id: "P-again" });
  await refund("forgotten", 1000);
  await app.work();
  expect(await open()).toEqual(["fine amount_differs", "lost paid_not_fulfilled"]);

  await refund("fine", 1000, "P-again");
  await refund("accepted", 500);
  await app.work();
  expect(await open()).toEqual(["accepted amount_differs", "lost paid_not_fulfilled"]);
});

test("a later list adds to earlier ones or replaces those that it covers, and a discard undoes it", async () => {
  const { app, pay, post, open } = await startShop();
  const discard = ({ id }) => app.call("POST", `/shadow-comparisons/${id}/discard`, { reason: "The wrong file" });
  for (const order of ["short", "overnight"]) await pay(order, 1000);
  const monday = [
    ["short", "9"],
    ["mistake", "10"],
  ];
  const [first, twin] = await Promise.all([post(monday), post(monday)]);
  expect(await open()).toEqual(["mistake fulfilled_not_paid", "overnight paid_not_fulfilled", "short amount_differs"]);

  app.clock.advance(DAY_MS);
  const tuesday = await post([["overnight", "10"]], { from: "2027-01-05", to: "2027-01-06" });
  const corrected = await post([["short", "10"]]);
  expect(await open()).toEqual([]);
  expect(await app.api("GET", `/shadow-comparisons/${first.id}`)).toMatchObject({
    status: "replaced",
    replacedBy: corrected.id,
  });

  await discard(corrected);
  expect((await discard(corrected)).status).toBe(409);
  expect(await open()).toEqual(["mistake fulfilled_not_paid", "short amount_differs"]);
  await discard(tuesday);
  expect(await open()).toHaveLength(3);
  await Promise.all([discard(first), discard(twin)]);
  expect(await open()).toEqual([]);
});

test("a file is read as an app exports it, and one that cannot be read, or does not fit, keeps nothing", async () => {
  const { app, source, pay, post, open } = await startShop();
  await pay("0042", 123_400);
  await pay("43", 1050);
  function upload(content, fields = {}) {
    const form = new FormData();
    for (const [name, value] of Object.entries({ source: source.slug, ...MONDAY, ...fields })) form.set(name, value);
    form.set("file", new File([content], "orders"));
    return app.call("POST", "/shadow-comparisons", form);
  }
  const refusals = [
    ["name,sum\n0042,1\n", {}, "Line 1 has: name, sum"],
    ["order,total\n0042,1\n", {}, "currency: is required"],
    ["order,total,currency\n0042,1.234,EUR\n", {}, "Say which decimal mark"],
    ["order,total,currency\n0042,12,50,EUR\n", {}, "beyond the header's 3 columns"],
    ["order,total,currency\n,12,EUR\n", {}, "Line 2, cell A2"],
    ["order,total,currency\n43\n", {}, "Line 2"],
    ["order,total,currency\n43,1,EUR\n43,1,USD\n", {}, "both EUR and USD"],
    ["order,total,currency\n", { mode: "test" }, "is a live source"],
  ];
  for (const [content, fields, message] of refusals)
    expect((await upload(content, fields)).json.message).toContain(message);
  await expect(post(Array.from({ length: 2001 }, (_, n) => [`other-${n}`, "1"]))).rejects.toThrow(
    "more than 2000 gaps",
  );
  expect([await app.list("/shadow-comparisons"), await app.list("/exceptions")]).toEqual([[], []]);

  const workbook = await writeXlsx([
    ["Id", "Order number", "Total", "Currency"],
    [1, "0042", 1234, "EUR"],
    [2, 43, 10.5, "eur"],
  ]).toBuffer();
  const german = "Bestellungen im Januar\n\nNr;Betrag\n0042;1.234\n43;10,50\nSumme;1.244,50\n";
  for (const [content, fields] of [
    [workbook],
    [german, { referenceColumn: "Nr", amountColumn: "Betrag", currency: "EUR" }],
  ]) {
    expect((await upload(content, fields)).json).toMatchObject({ orders: 2, fileName: "orders" });
    expect(await open()).toEqual([]);
  }
});
