import type { Scenario } from "@/lib/oversight/samples/scenario-names";
import { client, serverUrl } from "./client";
import { report, type OutputOptions } from "./output";

export type SendOptions = OutputOptions & { reference?: string };

export async function send(slug: string, scenario: Scenario | undefined, options: SendOptions): Promise<void> {
  const { reference } = options;
  const result = await client.simulator.sendSamples({ slug, scenario, reference });
  const inbox = serverUrl(`/inbox?source=${slug}`);
  const about = scenario ? "one payment" : `${result.payments} payments`;
  report(options, result, `Sent ${result.sent} signed notifications about ${about}: ${inbox.href}`);
}
