// Intake on a database that holds two million notifications, beside an empty one.
import { randomUUID } from "node:crypto";
import type { Trial } from "@/lib/trial/installation";
import { largeArchive } from "./support/archive";
import { inRounds, report, type Bench } from "./support/bench";
import { sendPayments, warmUp } from "./support/intake-sides";
import { withTrial } from "./support/sides";
import { addShop } from "./support/traffic";

const PAYMENTS = 12_000;

async function perSecond(bench: Bench, trial: Trial): Promise<number> {
  const newShop = () => addShop(trial, "paymentic", randomUUID());
  const server = await trial.startServer();
  await warmUp(bench, trial, await newShop());
  const sent = await sendPayments(trial, await newShop(), bench.sized(PAYMENTS));
  await server.stop();
  return sent.perSecond;
}

export async function run(bench: Bench): Promise<void> {
  const { trial, size } = await largeArchive(bench);
  await trial.sql`update endpoints set removed_at = now()`;
  // Every round follows a checkpoint, which is the worst moment: each page that it touches is logged whole.
  report(
    "Received and applied per second, by what is stored",
    await inRounds(bench, {
      [`${size} notifications`]: () => perSecond(bench, trial),
      none: () => withTrial(bench, (empty) => perSecond(bench, empty)),
    }),
  );
  await trial.sql`update endpoints set removed_at = null`;
}
