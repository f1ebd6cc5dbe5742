import { createHmac } from "node:crypto";
import { describe, expect, test } from "vitest";
import { mappingSchema } from "@/db/formats/mapping/schema";
import { configuredEvent } from "@/lib/providers/configurable/samples";
import { bareSource, NOW } from "@/testing/providers";
import { paddleAdjustment, paddleEvent, paddleTransaction } from "./conformance";

const VERIFY = { method: "hmac", signature: "header:x-mac" };
const RULE = { kind: "payment", paymentId: "id", amount: "sum", unit: "major", currency: "=EUR", status: "=paid" };

function sourceWith({ rule = {}, ...parts }) {
  const source = bareSource("configurable", { mapping: { verify: VERIFY, rules: [{ ...RULE, ...rule }], ...parts } });
  return { ...source, event: (payload, headers) => configuredEvent(source.settings.mapping, payload, headers) };
}

describe("amounts never pass through a float", () => {
  test.each([
    ["major", "=EUR", "90071992547409.93", "90071992547409.93"],
    ["major", "=EUR", '"0.10000000"', "0.1"],
    ["minor", "=EUR", "900719925474099301", "9007199254740993.01"],
    ["minor", "=JPY", "500", "500"],
    ["minor", "=KWD", "500.0", "0.5"],
    ["hundredths", "=JPY", "500", "5"],
    ["millionths", "=USD", "1", "0.000001"],
  ])("%s %s %s", (unit, currency, written, received) => {
    const { books, event } = sourceWith({ rule: { unit, currency } });
    expect(books(event(`{"id":1,"sum":${written}}`)).received).toBe(received);
  });

  test.each(["1e3", "-1", "12.5", '"1,000"', "{}", "true", "null", "1234567890123456789"])(
    "%s minor units is invalid",
    (written) => {
      const { translate, event } = sourceWith({ rule: { unit: "minor" } });
      expect(() => translate(event(`{"id":1,"sum":${written}}`))).toThrow(/^sum (must be|is missing)/);
    },
  );

  test("ids of 19 digits stay apart", () => {
    const { translate, event } = sourceWith({});
    expect(translate(event('{"id":9007199254740993001,"sum":1}')).payment.id).toBe("9007199254740993001");
  });
});

describe("verification", () => {
  test("a signature in the body, over some of its fields, under a decoded key", () => {
    const verify = {
      method: "hmac",
      algorithm: "sha384",
      encoding: "base64url",
      key: "hex",
      signature: "mac",
      signed: "{field:id}|{field:sum}|{header:X-Nonce}",
    };
    const source = sourceWith({ verify });
    const mac = createHmac("sha384", Buffer.from(source.secret, "hex")).update("ż|10.50|7").digest("base64url");
    const arrival = (sum) => ({
      headers: { "x-nonce": "7" },
      body: Buffer.from(`{"id":"ż","sum":${sum},"mac":"${mac}"}`),
      receivedAt: NOW,
    });
    expect(source.verify(arrival("10.50"))).toBeUndefined();
    expect(source.verify(arrival("10.51"))).toMatch(/does not match/);
  });

  test("a secret that decodes to nothing verifies nobody", () => {
    const source = sourceWith({ verify: { ...VERIFY, key: "hex" } });
    const arrival = { ...source.event("{}")("", NOW), receivedAt: NOW };
    expect(source.verify(arrival, "zz-not-hex")).toMatch(/not hex/);
  });

  test.each([
    [{ verify: { ...VERIFY, signed: "{header:x-id}" } }, /vouch for nothing/],
    [{ verify: { ...VERIFY, signed: "{body}{secret}" } }, /may hold only/],
    [{ verify: { ...VERIFY, timestamp: "header:x-time" } }, /if, and only if/],
    [{ rules: [{ ...RULE, paymentId: "id | =x" }] }, /all payments would be one/],
    [{ rules: [{ ...RULE, amount: "header:x-sum" }] }, /not a header/],
    [{ rules: [{ ...RULE, amount: "a..b" }] }, /must be a path/],
    [{ rules: [{ ...RULE, status: "=moved" }] }, /one of =paid/],
    [{ rules: [{ ...RULE, note: "\0" }] }, /plain text/],
    [{ rules: [{ ...RULE, types: ["paid"] }] }, /type has a path/],
    [{ acknowledge: { status: 204 } }, /must be empty/],
  ])("the schema refuses case %#", (parts, message) => {
    expect(mappingSchema.safeParse({ verify: VERIFY, ...parts }).error.issues[0].message).toMatch(message);
  });
});

describe("identity", () => {
  const identityIn = (delivery) => {
    const { identify, arrive, event } = sourceWith({ delivery });
    return (payload, headers) => identify(arrive(event(payload, headers)))[0];
  };

  test("several fields make one id, unambiguously", () => {
    const identity = identityIn({ id: ["a", "header:x-b"] });
    expect(identity({ a: "1:2" }, { "x-b": "3" }).externalId).not.toBe(
      identity({ a: "1" }, { "x-b": "2:3" }).externalId,
    );
  });

  test("without an id the content is one, less what differs in a repeat", () => {
    const identity = identityIn({ volatile: ["meta.try"] });
    expect(identity('{ "b": 1, "meta": { "try": 2 } }').externalId).toBe(
      identity({ meta: { try: 1 }, b: 1 }).externalId,
    );
    expect(identity({ meta: { try: 1 }, b: 2 }).externalId).not.toBe(identity({ meta: { try: 1 }, b: 1 }).externalId);
  });
});

describe("rules", () => {
  test("a time in the wrong unit is an exception, not a day in 1970", () => {
    const { translate, event } = sourceWith({ delivery: { time: "at", timeFormat: "milliseconds" } });
    expect(translate(event({ id: 1, sum: 1, at: NOW.getTime() })).payment.facts[0].at).toBe(NOW.getTime());
    expect(() => translate(event({ id: 1, sum: 1, at: NOW.getTime() / 1000 }))).toThrow(
      /at must be a Unix time in milliseconds/,
    );
  });

  test("a type may come from a header, and its absence is an exception", () => {
    const { translate, event } = sourceWith({ delivery: { type: "header:x-topic" }, rule: { types: ["paid"] } });
    expect(translate(event({ id: 1, sum: 1 }, { "x-topic": "paid" })).payment.id).toBe("1");
    expect(() => translate(event({ id: 1, sum: 1 }))).toThrow(/header:x-topic was missing/);
  });

  test("test money is marked", () => {
    const { translate, event } = sourceWith({ delivery: { testWhen: { path: "live", is: ["false"] } } });
    expect([false, true, undefined].map((live) => translate(event({ id: 1, sum: 1, live })).mode)).toEqual([
      "test",
      "live",
      undefined,
    ]);
  });

  test("a path reaches data only", () => {
    const { translate, event } = sourceWith({ rule: { paymentId: 'constructor.name | list.length | ["a.b"][1]' } });
    expect(translate(event({ list: [], "a.b": ["x", "y"], sum: 1 })).payment.id).toBe("y");
  });

  test("two rules may not name two payments", () => {
    const { translate, event } = sourceWith({ rules: [RULE, { ...RULE, paymentId: "other" }] });
    expect(() => translate(event({ id: 1, other: 2, sum: 1 }))).toThrow(/different payments/);
  });

  test("a refund may be written with a minus sign", () => {
    const { books, event } = sourceWith({
      rules: [RULE, { ...RULE, kind: "refund", id: "=total", amount: "back", negative: true, status: "=moved" }],
    });
    expect(books(event({ id: 1, sum: 10, back: -2.5 })).refunded).toBe("2.5");
  });
});

describe("Paddle", () => {
  const { books, translate } = bareSource("configurable", { preset: "paddle" });
  const completed = paddleEvent("transaction.completed", paddleTransaction("T", "completed", "5000", "300"));
  const adjusted = (action, status) => paddleEvent("adjustment.updated", paddleAdjustment("T", action, status, "5000"));

  test("a refund counts once it is approved, and a chargeback until it is reversed", () => {
    expect(books(completed, adjusted("refund", "pending_approval"))).toMatchObject({
      received: "50",
      refunded: "0",
      fees: { EUR: "3" },
    });
    expect(books(completed, adjusted("refund", "approved"), adjusted("refund", "pending_approval")).refunded).toBe(
      "50",
    );
    const chargeback = adjusted("chargeback", "approved");
    expect(books(completed, chargeback).disputed).toBe("50");
    expect(
      books(completed, chargeback, adjusted("chargeback_reverse", "approved"), adjusted("chargeback", "reversed"))
        .disputed,
    ).toBe("0");
  });

  test("an unknown type is ignored, but an unknown action or status of a known one is an exception", () => {
    expect(translate(paddleEvent("customer.created", {}))).toHaveProperty("ignored");
    expect(() => translate(adjusted("novel", "approved"))).toThrow(/No rule .* data.action/);
    expect(() => translate(adjusted("refund", "novel"))).toThrow(/data.status must be a word/);
  });
});
