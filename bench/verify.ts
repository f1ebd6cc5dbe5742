// Verifying the books: everything, against the rate of intake, and one day's changes on a small and a large archive.
import assert from "node:assert/strict";
import type { Scope } from "@/db/schema/verifications";
import { verify } from "@/lib/oversight/verification/run";
import { buildArchive, type Archive } from "./support/archive";
import { figure, inRounds, report, secondsOf, type Bench } from "./support/bench";
import { sendPayments, warmUp } from "./support/intake-sides";
import { addShop } from "./support/traffic";

const FEW_NOTIFICATIONS = 20_000;
const MANY_NOTIFICATIONS = 2_000_000;
const PAYMENTS_A_DAY = 3000;
const INTAKE_PAYMENTS = 10_000;

async function timeRun({ scratch }: Archive, scope: Scope) {
  const seconds = await secondsOf(async () => {
    const { results, changedSince } = await verify(scratch.ctx, undefined, { scope });
    assert.deepEqual(
      results.flatMap(({ findings }) => findings),
      [],
    );
    assert.equal(changedSince !== null, scope === "changes");
  });
  return seconds;
}

let shops = 0;

/** Takes payments in through a warm server, which is stopped again. Gives how many a second. */
async function takeIn(bench: Bench, { scratch }: Archive, payments: number, { warm = false } = {}): Promise<number> {
  const newShop = () => addShop(scratch, "paymentic", `shop-${++shops}`);
  const server = await scratch.startServer();
  if (warm) await warmUp(bench, scratch, await newShop());
  const { seconds } = await sendPayments(scratch, await newShop(), payments);
  await server.stop();
  return payments / seconds;
}

export async function run(bench: Bench): Promise<void> {
  const small = await buildArchive(bench, FEW_NOTIFICATIONS);
  const large = await buildArchive(bench, Math.max(FEW_NOTIFICATIONS, bench.sized(MANY_NOTIFICATIONS)));
  const stored = async () => Number((await large.scratch.sql`select count(*) from payments`)[0]?.count);
  const { Intake, ...verifying } = await inRounds(bench, {
    Intake: () => takeIn(bench, large, bench.sized(INTAKE_PAYMENTS), { warm: true }),
    "Verifying everything": async () => (await stored()) / (await timeRun(large, "everything")),
  });
  report(`Payments a second, with ${figure(await stored())} stored`, { ...verifying, Intake });

  await timeRun(small, "everything");
  const daily = (archive: Archive) => async () => {
    await takeIn(bench, archive, PAYMENTS_A_DAY);
    return timeRun(archive, "changes");
  };
  report(
    `Seconds for a daily run after ${figure(PAYMENTS_A_DAY)} new payments`,
    await inRounds(bench, {
      [`With ${large.size} notifications`]: daily(large),
      [`With ${small.size}`]: daily(small),
    }),
  );
}
