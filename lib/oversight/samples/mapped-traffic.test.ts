import { expect, test } from "vitest";
import { bareSource, NOW } from "@/testing/providers";
import { mappedTraffic } from "./mapped-traffic";

const verify = { method: "hmac", signature: "header:x-mac" };
const rule = { kind: "payment", paymentId: "items[0].id", amount: "sum", unit: "minor", currency: "=KWD" };
const invented = {
  verify,
  delivery: { id: ["header:x-id"], type: "header:x-topic", time: "at", timeFormat: "seconds" },
  rules: [{ ...rule, types: ["done"], when: [{ path: "how", is: ["card"] }], status: "=paid" }],
};

test.each([{ preset: "paddle" }, { preset: "xendit" }, { preset: "quittance" }, { mapping: invented }])(
  "samples verify and are booked as paid, case %#",
  (settings) => {
    const source = bareSource("configurable", settings);
    const { notifications } = mappedTraffic(source.settings.mapping, NOW);
    const arrivals = notifications.map(source.arrive);
    expect(arrivals.map((arrival) => source.verify(arrival))).toEqual(arrivals.map(() => undefined));
    expect(new Set(arrivals.map((arrival) => source.identify(arrival)[0].externalId)).size).toBe(3);
    expect(
      notifications.map((one) => source.books(one)).map(({ status, received }) => `${status} ${received}`),
    ).toEqual(["paid 25", "paid 40", "paid 120", "paid 120"]);
  },
);

test.each([
  [{ verify }, /no rule for payments/],
  [{ ...invented, verify: { ...verify, signature: "mac", signed: "{field:sum}" } }, /only in a header/],
])("a mapping that cannot give samples says why, case %#", (mapping, why) => {
  expect(() => mappedTraffic(bareSource("configurable", { mapping }).settings.mapping, NOW)).toThrow(why);
});
