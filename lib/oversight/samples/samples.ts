import type { Source } from "@/db/schema/sources";
import { receive } from "@/lib/intake/receiving/receive";
import type { Context } from "@/lib/kernel/context";
import { Refusal } from "@/lib/kernel/refusal";
import { providerOf } from "@/lib/providers/registry";
import { verifierOf } from "@/lib/registers/sources/verifier";
import { SAMPLERS } from "./samplers";

/** Signs sample traffic with the source's own secret and passes it through intake. */
export async function sendSamples(ctx: Context, source: Source): Promise<{ sent: number; payments: number }> {
  if (source.mode !== "test") throw new Refusal(422, "Samples go only to a test source: this one's money is real.");
  const { secret } = verifierOf(ctx, source);
  const sampler = SAMPLERS[source.provider];
  if (!sampler) throw new Refusal(422, `There are no samples for ${providerOf(source).title}.`);
  const { payments, notifications } = sampler.traffic(ctx.now(), source);
  for (const notification of notifications) {
    const { headers, body } = notification(secret, ctx.now());
    const reply = await receive(ctx, source.slug, headers, body);
    if (reply.status >= 300) throw new Refusal(503, `Intake answered a sample with ${reply.status}: ${reply.body}`);
  }
  return { sent: notifications.length, payments };
}
