import { inRounds, report, type Bench } from "./support/bench";
import { sendPayments, SIDES, withSide, type Side } from "./support/intake-sides";

/** The same traffic for all, but more of it for the quick side, so that every side runs for seconds. */
const paymentsFor = (side: Side): number => (side === "Quittance" ? 20_000 : 4000);

export async function run(bench: Bench): Promise<void> {
  const only = process.env.SIDES?.split(",");
  for (const provider of ["paymentic", "stripe"] as const) {
    const measure = (side: Side) => () =>
      withSide(
        bench,
        side,
        provider,
        async (trial, shop) => (await sendPayments(trial, shop, bench.sized(paymentsFor(side)))).perSecond,
      );
    const sides = (Object.keys(SIDES) as Side[]).filter((side) => only?.includes(side) ?? true);
    report(
      `Received and applied per second, ${provider} bodies`,
      await inRounds(bench, Object.fromEntries(sides.map((side) => [side, measure(side)]))),
    );
  }
}
