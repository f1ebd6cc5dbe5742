// One payment's notifications, in an order that a handler must be ready for.
import type { Source } from "@/db/schema/sources";
import { later, MINUTE_MS } from "@/lib/kernel/durations";
import { Refusal } from "@/lib/kernel/refusal";
import { providerOf } from "@/lib/providers/registry";
import { randomHex, type SimulatedNotification } from "@/lib/providers/sampling/notification";
import type { Ending } from "@/lib/providers/sampling/plot";
import { seededRandom } from "@/lib/providers/sampling/random";
import type { Traffic } from "@/lib/providers/sampling/teller";
import { SCENARIOS, type Scenario } from "./scenario-names";

const AMOUNT = 4200;
const STEP_MS = 5000;
const REFUNDS: Partial<Record<Ending, number[]>> = { refunded: [AMOUNT], partly_refunded: [AMOUNT / 3] };

const ENDING_OF: Record<Scenario, Ending> = {
  paid: "paid",
  failed: "failed",
  refund: "refunded",
  "partial-refund": "partly_refunded",
  dispute: "dispute_lost",
  "dispute-won": "dispute_won",
  "late-failure": "retried",
  "out-of-order": "refunded",
  repeat: "paid",
};

export function scenarioTraffic(source: Source, scenario: Scenario, now: Date, reference?: string): Traffic {
  const { samples, title } = providerOf(source);
  if (!("teller" in samples)) throw new Refusal(422, `scenario: there are none for "${title}". Leave it out.`);
  const { teller } = samples;
  const known = SCENARIOS.filter((name) => teller.endings.includes(ENDING_OF[name]));
  if (!known.includes(scenario)) throw new Refusal(422, `scenario: ${title} has only ${known.join(", ")}`);

  const seed = randomHex(16);
  const tell = (ending: Ending): SimulatedNotification[] =>
    teller.tell({
      ending,
      amount: AMOUNT,
      fee: 50,
      refunds: REFUNDS[ending] ?? [],
      currency: teller.currencies[0],
      reference: reference ?? `ORDER-${seed.slice(0, 10).toUpperCase()}`,
      live: false,
      at: (step) => later(now, step * STEP_MS - MINUTE_MS),
      random: seededRandom(seed),
    }).notifications;
  const told = tell(ENDING_OF[scenario]);
  // A payment that is tried again begins as one that fails, whose last notification is the failure.
  if (scenario === "late-failure") told.push(...told.splice(tell("failed").length - 1, 1));
  if (scenario === "out-of-order") told.reverse();
  if (scenario === "repeat") told.push(...told);
  return { payments: 1, notifications: told };
}
