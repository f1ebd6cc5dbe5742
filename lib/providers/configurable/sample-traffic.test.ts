import { expect, test } from "vitest";
import { bareSource, NOW } from "@/testing/providers";
import { PRESET_NAMES } from "./presets";
import { mappedTraffic } from "./sample-traffic";

const verify = { method: "hmac", signature: "header:x-mac" };
const rule = { kind: "payment", paymentId: "items[0].id", amount: "sum", unit: "minor", currency: "=KWD" };
const invented = {
  verify,
  delivery: { id: ["header:x-id"], type: "header:x-topic", time: "at", timeFormat: "seconds" },
  rules: [{ ...rule, types: ["done"], when: [{ path: "how", is: ["card"] }], status: "=paid" }],
};

const inField = { ...invented, verify: { ...verify, signature: "mac", signed: "{field:sum}" } };

test.each([...PRESET_NAMES.map((preset) => ({ preset })), { mapping: invented }, { mapping: inField }])(
  "samples verify and are booked as paid, case %#",
  (settings) => {
    const source = bareSource("configurable", settings);
    const { notifications } = mappedTraffic(source.settings.mapping, NOW);
    const arrivals = notifications.map((one) => source.arrive(one));
    expect(arrivals.map((arrival) => source.verify(arrival))).toEqual(arrivals.map(() => undefined));
    expect(new Set(arrivals.map((arrival) => source.identify(arrival)[0].externalId)).size).toBe(3);
    expect(
      notifications.map((one) => source.books(one)).map(({ status, received }) => `${status} ${received}`),
    ).toEqual(["paid 25", "paid 40", "paid 120", "paid 120"]);
  },
);

test.each([
  [{ verify }, /no rule for payments/],
  [{ ...invented, verify: { ...verify, method: "public_key" } }, /Only the provider can sign/],
])("a mapping that cannot give samples says why, case %#", (mapping, why) => {
  expect(() => mappedTraffic(bareSource("configurable", { mapping }).settings.mapping, NOW)).toThrow(why);
});
