import { expect, test } from "vitest";
import { HOUR_MS } from "@/lib/kernel/durations";
import { paymenticPaid, paymenticTransaction } from "@/lib/providers/paymentic/samples";
import { newSecret } from "@/lib/oversight/samples/samplers";
import { startApp } from "@/testing/app";
import { receive } from "./receive";

const times = (count, make) => Array.from({ length: count }, make);

test("copies that race through two processes are one notification with a receipt each", async () => {
  const app = await startApp();
  const source = await app.addSource();
  const requests = times(40, () => paymenticPaid()(source.secret));
  const replies = await Promise.all(
    [app.ctx, app.newContext(), app.newContext()].flatMap((ctx, index) =>
      (index === 1 ? requests.toReversed() : requests).map(({ headers, body }) =>
        receive(ctx, source.slug, headers, body),
      ),
    ),
  );
  expect(new Set(replies.map(({ status, body }) => `${status} ${body}`))).toEqual(new Set(["200 OK"]));
  expect((await app.list("/notifications")).map(({ receipts }) => receipts)).toEqual(times(40, () => 3));
});

test("the same id with other content keeps its own bytes, books nothing and is raised once", async () => {
  const app = await startApp();
  const source = await app.addSource();
  const [first, other] = ["10.00", "99.00"].map((amount) =>
    paymenticTransaction("T", "PAID", amount, {}, { id: "same" }),
  );
  for (const notification of [first, other, other]) await app.deliver(source, notification);
  expect(await app.list("/payments")).toMatchObject([{ received: "10.00" }]);
  expect(await app.list("/exceptions")).toMatchObject([{ kind: "conflicting_repeat" }]);
  const [kept] = await app.sql`select body from receipts where kind = 'conflict'`;
  expect(kept.body).toEqual(other(source.secret).body);
});

test("a notification that cannot be stored gets 503 and fails no other of its batch", async () => {
  const app = await startApp({ env: { QUITTANCE_LOG_LEVEL: "silent" } });
  const source = await app.addSource();
  await app.sql`alter table notifications add constraint poison check (external_id <> 'n7')`;
  const replies = await Promise.all(
    times(20, (_, index) => app.send(source, paymenticPaid("1.00", {}, { id: `n${index}` }))),
  );
  expect(replies.map(({ status }) => status)).toEqual(times(20, (_, index) => (index === 7 ? 503 : 200)));
  expect(replies[7].headers.get("retry-after")).toBe("5");
});

test("a rotated secret overlaps with the old one, in every process, until the overlap ends", async () => {
  const app = await startApp();
  const source = await app.addSource();
  const elsewhere = app.newContext();
  async function statusUnder(secret) {
    const { headers, body } = paymenticPaid()(secret);
    return (await receive(elsewhere, source.slug, headers, body)).status;
  }
  expect(await statusUnder(source.secret)).toBe(200);
  const secret = newSecret("paymentic");
  await app.api("PATCH", `/sources/${source.slug}`, { secret, overlapHours: 2 });
  expect([await statusUnder(secret), await statusUnder(source.secret)]).toEqual([200, 200]);
  app.clock.advance(2 * HOUR_MS);
  expect([await statusUnder(secret), await statusUnder(source.secret)]).toEqual([200, 401]);
});

test("credentials in headers are not stored", async () => {
  const app = await startApp();
  const source = await app.addSource();
  const { headers, body } = paymenticPaid()(source.secret);
  await app.send(source, { headers: { ...headers, authorization: "Basic hush", cookie: "a=hush" }, body });
  const [stored] = await app.sql`select headers from receipts`;
  expect(stored.headers).toContain("x-paymentic-event");
  expect(stored.headers).not.toContain("hush");
});
