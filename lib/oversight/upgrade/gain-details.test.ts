import { expect, test } from "vitest";
import { openRelease } from "@/testing/releases/open";
import { findMisfits } from "@/testing/releases/stored-json";
import { searchDuties } from "../search/keep-terms";
import { verify } from "../verification/run";
import { upgradeDuties } from "./gain-details";

test("what 0.1.0 stored gains its details and is found by them, and nothing is booked or sent", async () => {
  const { app } = await openRelease("0.1.0");
  const untouched = () => app.sql`select
    (select count(*) from transfers) as transfers, (select count(*) from messages) as messages,
    (select count(*) from exceptions) as exceptions, (select count(*) from attempts) as attempts,
    (select md5(string_agg((to_jsonb(p) - 'particulars' - 'parts' - 'email')::text, '' order by id)) from payments p) as payments`;
  const before = await untouched();
  const [expired, marked] = await app.sql`
    select distinct payment_id as id from notifications where type = 'charge.succeeded' order by 1 limit 2`;
  await app.sql`update receipts set body = null where notification_id in (select id from notifications where payment_id = ${expired.id})`;
  const { externalId } = await app.api("GET", `/payments/${marked.id}`);
  await app.api("POST", "/erasures", { references: [externalId], reason: "Request 7" });

  for (const duty of [...upgradeDuties, ...searchDuties]) while (await duty.run(app.ctx, new AbortController().signal));
  expect(await untouched()).toEqual(before);
  expect(await app.sql`select from detail_backfill union all select from search_queue`).toHaveLength(0);
  expect(await findMisfits(app.ctx.db)).toEqual([]);
  expect((await verify(app.ctx, undefined, { rests: false })).results.flatMap(({ findings }) => findings)).toEqual([]);

  for (const { id } of [expired, marked]) expect((await app.api("GET", `/payments/${id}`)).customer.name).toBeNull();
  const [found] = await app.list("/payments", { q: "sample customer" });
  expect(found).toMatchObject({ customer: { externalId: expect.stringMatching(/^cus_/) }, method: { last4: "4242" } });
  const [lacking] = await app.sql`select
    count(*) filter (where refunded > 0)::int as refunded, count(*) filter (where refunded > 0 and parts is null)::int as parts,
    count(*) filter (where provider in ('paymentic', 'adyen') and particulars is null and exists (
      select from notifications where payment_id = payments.id and origin = 'webhook'))::int as methods
    from payments join sources on sources.id = source_id`;
  expect(lacking).toMatchObject({ parts: 0, methods: 0 });
  expect(lacking.refunded).toBeGreaterThan(0);
}, 120_000);
