// The product has no switch that crashes it. A table is locked from outside, which stops the process at a known point,
// and there it is killed.
import assert from "node:assert/strict";
import { paymenticPaid } from "@/lib/providers/paymentic/samples";
import type { Scratch } from "@/tools/scratch/installation";
import { until } from "@/tools/scratch/until";
import { AMOUNT, openShop, type Scene } from "./scene";

interface Point {
  /** The table to lock, and what the statement that then waits must say. */
  table: string;
  statement: string;
  acknowledged: boolean;
  /** Whether the payment's row is written, though not committed, when the process dies. */
  halfDone: boolean;
}

function stuckAt({ sql }: Scratch, { statement }: Point) {
  return until("the process to reach the lock", async () => {
    const [stuck] = await sql<{ pid: number; wrote: boolean }[]>`
      select pid, exists (
        select from pg_locks l where l.pid = a.pid and granted and mode = 'RowExclusiveLock' and relation = 'payments'::regclass
      ) as wrote
      from pg_stat_activity a
      where datname = current_database() and wait_event_type = 'Lock' and query like ${`%${statement}%`}`;
    return stuck;
  });
}

const crashScene = (claim: string, point: Point): Scene => ({
  claim,
  async play(scratch, saw) {
    const doomed = await scratch.startServer();
    const shop = await openShop(scratch);
    const notification = paymenticPaid(AMOUNT);
    await scratch.sql.begin(async (lock) => {
      await lock`lock table ${lock(point.table)} in exclusive mode`;
      const reply = shop.send(notification);
      const { wrote } = await stuckAt(scratch, point);
      if (point.acknowledged) await reply;
      await doomed.stop("SIGKILL");
      assert.deepEqual(
        { acknowledged: await reply, halfDone: wrote },
        { acknowledged: point.acknowledged, halfDone: point.halfDone },
      );
    });
    saw(`Process ${doomed.pid} was killed with SIGKILL, ${point.acknowledged ? "after" : "without"} acknowledging.`);
    if (point.halfDone) saw("It had written the payment, but not its transfer.");
    assert.equal(
      (await scratch.sql`select from payments union all select from transfers`).length,
      0,
      "Nothing may be half booked.",
    );

    await scratch.startServer();
    if (!point.acknowledged) {
      assert.ok(await shop.send(notification), "The provider's retry must be acknowledged.");
      saw("The provider sent it again, to a new process.");
    }
    const { id, externalId } = await shop.bookedOnce();
    const attempts = await scratch.sql<
      { outcome: string }[]
    >`select outcome from attempts where notification_id = ${id} order by number`;
    const outcomes = attempts.map(({ outcome }) => outcome);
    assert.deepEqual(outcomes, point.acknowledged ? ["crashed", "applied"] : ["applied"]);
    saw(`Notification ${externalId} has one transfer, of ${AMOUNT} PLN. Its attempts: ${outcomes.join(", ")}.`);
  },
});

export const afterReceiptScene = crashScene("A worker killed after receipt recovers with one effect.", {
  table: "receipts",
  statement: "insert into notifications",
  acknowledged: false,
  halfDone: false,
});

export const afterAcceptanceScene = crashScene("A worker killed after durable acceptance recovers with one effect.", {
  table: "payments",
  statement: 'from "payments"',
  acknowledged: true,
  halfDone: false,
});

export const midChangeScene = crashScene(
  "A worker killed in the middle of a business change recovers with one effect.",
  {
    table: "transfers",
    statement: 'insert into "transfers"',
    acknowledged: true,
    halfDone: true,
  },
);
