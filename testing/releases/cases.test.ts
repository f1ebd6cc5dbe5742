import { expect, test } from "vitest";
import { workOffCaseBacklog } from "@/lib/intake/inbox/case-backlog";
import { verify } from "@/lib/oversight/verification/run";
import { openWork } from "../cases";
import { openExceptions } from "../exceptions";
import { openRelease } from "./open";

test("the refunds and disputes that 0.1.0 booked get rows, and only what is still open is raised", async () => {
  let paymentId;
  // One dispute is made to be still open, as if its ruling had not come.
  const { app } = await openRelease("0.1.0", async (old) => {
    [{ paymentId }] = await old`
      update notifications set facts = null, state = 'ignored'
      where id = (select id from notifications where type = 'charge.dispute.closed' order by id desc limit 1)
      returning payment_id as "paymentId"`;
  });
  const counts = async () => [
    ...(await app.sql`select (select count(*) from messages) as messages, (select count(*) from transfers) as transfers`),
  ];
  const [countsBefore, workBefore] = [await counts(), await openWork(app)];

  while (await workOffCaseBacklog(app.ctx));
  const [refunds, disputes] = [await app.list("/refunds"), await app.list("/disputes")];
  const stripeDisputes = disputes.filter(({ source }) => source === "stripe");
  expect(stripeDisputes.map(({ status, reason }) => `${status}, ${reason}`)).toEqual(
    ["needs_response", "lost", "lost", "won"].map((status) => `${status}, fraudulent`),
  );
  expect(await openExceptions(app, { kind: "dispute" })).toMatchObject([{ paymentId }]);
  expect(await openWork(app)).toHaveLength(workBefore.length + 1);
  expect(await counts()).toEqual(countsBefore);
  const [{ refunded, disputed }] = await app.sql`
    select count(*) filter (where refunded > 0)::int as refunded, count(*) filter (where disputed > 0)::int as disputed
    from payments`;
  const paymentsOf = (parts) => new Set(parts.flatMap(({ moved, paymentId }) => (moved ? paymentId : []))).size;
  expect([paymentsOf(refunds), paymentsOf(disputes)]).toEqual([refunded, disputed]);
  const { results } = await verify(app.ctx, undefined, { rests: false });
  expect(results.flatMap(({ findings }) => findings)).toEqual([]);
}, 180_000);
