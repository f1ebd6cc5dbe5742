import type { Source } from "@/db/schema/sources";
import { receive } from "@/lib/intake/receiving/receive";
import type { Context } from "@/lib/kernel/context";
import { Refusal } from "@/lib/kernel/refusal";
import { verifierOf } from "@/lib/registers/sources/verifier";
import { sampleTraffic } from "./samplers";
import type { Scenario } from "./scenario-names";
import { scenarioTraffic } from "./scenarios";

/** Signs sample traffic with the source's own secret and passes it through intake. */
export async function sendSamples(
  ctx: Context,
  source: Source,
  { scenario, reference }: { scenario?: Scenario; reference?: string } = {},
): Promise<{ sent: number; payments: number }> {
  if (source.mode !== "test") throw new Refusal(422, "Samples go only to a test source: this one's money is real.");
  if (reference && !scenario) throw new Refusal(422, "reference: needs a scenario, such as paid");
  const { secret } = verifierOf(ctx, source);
  const { payments, notifications } = scenario
    ? scenarioTraffic(source, scenario, ctx.now(), reference)
    : sampleTraffic(source, ctx.now());
  for (const notification of notifications) {
    const { headers, body, answer } = notification(secret, ctx.now());
    const reply = await receive(ctx, source.slug, headers, body, answer);
    if (reply.status >= 300) throw new Refusal(503, `Intake answered a sample with ${reply.status}: ${reply.body}`);
  }
  return { sent: notifications.length, payments };
}
