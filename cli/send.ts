import { client, serverUrl } from "./client";
import { report, type OutputOptions } from "./output";

export async function send(slug: string, options: OutputOptions): Promise<void> {
  const result = await client.simulator.sendSamples({ slug });
  const inbox = serverUrl(`/inbox?source=${slug}`);
  report(options, result, `Sent ${result.sent} signed notifications about ${result.payments} payments: ${inbox.href}`);
}
