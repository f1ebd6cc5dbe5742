// The company also sells messaging from prepaid wallets.
import { randomUUID } from "node:crypto";
import { addDays, dayOf } from "@/lib/kernel/calendar/days";
import { fromHundredths } from "@/lib/providers/sampling/plot";
import type { Stage } from "./stage";

const BUSY_ACCOUNTS = 5;
const HOLD_SHARE = 0.15;
const USES: [string, ...string[]] = ["SMS campaign", "One-time codes", "Voice minutes", "Delivery notices"];

export const customerOf = (reference: string): string => `cus_${reference.replace("-", "")}`;

export async function openWallet({ app }: Stage, reference: string, target: string): Promise<string> {
  const topUp = { source: "stripe", customer: customerOf(reference), paymentMethod: "pm_card", floor: "25.00", target };
  const { id } = await app.wallets.create({ reference, currency: "USD", mode: "live" });
  await app.wallets.credit({ id, amount: "60.00", reason: "Welcome credit", idempotencyKey: "welcome" });
  await app.wallets.update({ id, topUp });
  return id;
}

export async function openBusyWallets(stage: Stage): Promise<string[]> {
  const ids = [];
  const today = dayOf(stage.ctx.now(), "UTC");
  for (let index = 0; index < BUSY_ACCOUNTS; index++) {
    const id = await openWallet(stage, `account-${1041 + index * 37}`, `${150 + index * 50}.00`);
    const charge = { reference: "Phone number", amount: "4.50", nextDueOn: addDays(today, 2 + index * 5) };
    await stage.app.recurringCharges.create({ id, ...charge });
    ids.push(id);
  }
  return ids;
}

/** One customer's usage. It stays below the floor, so a wallet that tops up can always pay. */
export async function spend({ app, world: { random } }: Stage, walletIds: string[]): Promise<void> {
  const id = walletIds[random.below(walletIds.length)] ?? "";
  const use = () => ({
    amount: fromHundredths(40 + random.below(560)),
    reason: random.pick(USES),
    usageReference: `job-${random.hex(8)}`,
    idempotencyKey: randomUUID(),
  });
  if (!random.chance(HOLD_SHARE)) {
    await app.wallets.debitBatch({ id, debits: [use(), use(), use(), use()] });
    return;
  }
  const { amount, ...about } = use();
  const hold = await app.holds.create({ id, ...about, amount: "10.00" });
  await app.holds.capture({ id: hold.id, amount, idempotencyKey: randomUUID() });
}
