import { expect, test } from "vitest";
import { DAY_MS, later, MINUTE_MS } from "@/lib/kernel/durations";
import { paymenticPaid } from "@/lib/providers/paymentic/samples";
import { seededRandom } from "@/lib/providers/sampling/random";
import { createCourier } from "./courier";

const START = new Date("2027-03-10T12:00:00Z");

/** The minutes at which one notification arrives at a receiver that acknowledges from its nth request on. */
async function arrivals(odds, acknowledgesFrom) {
  const courier = createCourier(seededRandom(1));
  courier.add({ slug: "shop", secret: "secret" }, paymenticPaid(), START);
  const minutes = [];
  const post = async (_slug, _request, at) => minutes.push((at - START) / MINUTE_MS) >= acknowledgesFrom;
  while (await courier.send(post, { dropped: 0, garbled: 0, unheard: 0, ...odds }, START, later(START, 2 * DAY_MS)));
  return minutes;
}

test("tries until it is acknowledged", async () => {
  expect(await arrivals({}, 3)).toEqual([0, 1, 2]);
});

test("repeats on Paymentic's schedule while replies are lost, and gives up after 30 attempts", async () => {
  const minutes = await arrivals({ unheard: 1 }, 1);
  expect(minutes).toHaveLength(30);
  expect([minutes[9], minutes[10], minutes[14], minutes[15], minutes[29]]).toEqual([9, 24, 84, 144, 984]);
});

test("what is dropped never arrives", async () => {
  expect(await arrivals({ dropped: 1 }, 1)).toEqual([]);
});
