// Intake on a database that holds two million notifications, beside an empty one.
import { randomUUID } from "node:crypto";
import type { Scratch } from "@/tools/scratch/installation";
import { largeArchive } from "./support/archive";
import { inRounds, report, type Bench } from "./support/bench";
import { sendPayments, warmUp } from "./support/intake-sides";
import { withScratch } from "./support/sides";
import { addShop } from "./support/traffic";

const PAYMENTS = 12_000;

async function perSecond(bench: Bench, scratch: Scratch): Promise<number> {
  const newShop = () => addShop(scratch, "paymentic", randomUUID());
  const server = await scratch.startServer();
  await warmUp(bench, scratch, await newShop());
  const sent = await sendPayments(scratch, await newShop(), bench.sized(PAYMENTS));
  await server.stop();
  return sent.perSecond;
}

export async function run(bench: Bench): Promise<void> {
  const { scratch, size } = await largeArchive(bench);
  await scratch.sql`update endpoints set removed_at = now()`;
  // Every round follows a checkpoint, which is the worst moment: each page that it touches is logged whole.
  report(
    "Received and applied per second, by what is stored",
    await inRounds(bench, {
      [`${size} notifications`]: () => perSecond(bench, scratch),
      none: () => withScratch(bench, (empty) => perSecond(bench, empty)),
    }),
  );
  await scratch.sql`update endpoints set removed_at = null`;
}
