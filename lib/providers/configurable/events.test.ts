import { expect, test } from "vitest";
import { mappingSchema } from "@/db/formats/mapping/schema";
import { startApp } from "@/testing/app";
import { bareSource } from "@/testing/providers";
import { configuredEvent } from "./samples";

const mappingOf = (list, delivery = {}) => ({
  verify: { method: "hmac", signature: "header:x-signature" },
  delivery: { events: list || ".", id: [`${list}[0].id`], ...delivery },
  rules: [
    {
      kind: "payment",
      paymentId: `${list}[0].payment`,
      amount: `${list}[0].total`,
      unit: "major",
      currency: "currency | =PLN",
      status: "=paid",
    },
  ],
});
const event = (id, total = "10.00") => ({ id: `E${id}`, payment: `P${id}`, total });
const batch = (events, fields = {}) =>
  configuredEvent(mappingSchema.parse(mappingOf("events")), { currency: "EUR", events, ...fields });
const booked = async (app) =>
  (await app.list("/payments")).map(({ externalId, received }) => `${externalId} ${received}`).sort();

test("each event of a request is a notification: one that is invalid or repeated leaves the others alone", async () => {
  const app = await startApp();
  const source = await app.addSource("configurable", { settings: { mapping: mappingOf("events") } });
  await app.deliver(source, batch([event(1), event(2, "much"), event(3), event(1)], { batch: 1 }));
  await app.deliver(source, batch([event(4), event(3)], { batch: 2 }), batch([]));
  expect(await booked(app)).toEqual(["P1 10.00", "P3 10.00", "P4 10.00"]);
  expect(await app.list("/exceptions", { status: "open" })).toMatchObject([{ kind: "invalid_data" }]);
  expect(await app.list("/notifications", { q: "E3" })).toMatchObject([{ receipts: 2 }]);
  expect(await app.list("/notifications", { state: "ignored" })).toHaveLength(1);
});

test("the body may be the list, events that share an id stay apart, and a list that is none or too long is named", () => {
  const source = bareSource("configurable", { mapping: mappingOf("", { id: ["=same"] }) });
  const translated = (payload) =>
    source.translateArrival(source.arrive(configuredEvent(source.settings.mapping, payload)));
  expect(translated([event(1), event(2)]).map(({ payment }) => payment.id)).toEqual(["P1", "P2"]);
  expect(() => translated(event(1))).toThrow("The body must be a list of events, but is an object.");
  expect(() => translated(Array.from({ length: 251 }, (_, id) => event(id)))).toThrow(/more than 250/);
});

test("a mapping that is saved after the requests came books all their events, and follows a change of ids", async () => {
  const app = await startApp();
  const source = await app.addSource("configurable");
  await app.deliver(source, batch([event(1), event(2), event(3)]));
  const path = `/sources/${source.slug}/mapping`;
  const [stored] = await app.list("/notifications");
  const tried = await app.api("POST", `${path}/preview`, {
    mapping: mappingOf("events"),
    sample: { notificationId: stored.id },
  });
  expect(tried).toMatchObject({ events: 3, externalId: "E1", outcome: "applied" });

  const save = (mapping) => app.api("PUT", path, { mapping, reason: "It sends batches.", rebook: true });
  await save(mappingOf("events"));
  await app.drainInbox();
  expect(await booked(app)).toEqual(["P1 10.00", "P2 10.00", "P3 10.00"]);

  const inHundredths = mappingOf("events", { id: ["events[0].payment"] });
  inHundredths.rules[0].unit = "hundredths";
  await save(inHundredths);
  await app.deliver(source, batch([event(2)]));
  expect(await booked(app)).toEqual(["P1 0.10", "P2 0.10", "P3 0.10"]);
  expect((await app.list("/notifications")).map(({ externalId }) => externalId).sort()).toEqual(["P1", "P2", "P3"]);
  expect(await app.list("/exceptions", { status: "open" })).toEqual([]);
});
