import type { Source } from "@/db/schema/sources";
import type { TopUp } from "@/db/schema/wallets-top-ups";
import type { Context } from "@/lib/kernel/context";
import type { Processor, ProcessorCalls } from "@/lib/providers/contract/processor";
import { providerOf } from "@/lib/providers/registry";
import { apiAccessOf } from "@/lib/registers/sources/api-access";
import { loadSources } from "@/lib/registers/sources/find";
import { simulatedProcessor } from "./simulated";

interface Found {
  source: Source;
  processor: Omit<Processor, "connect">;
  /** Throws if the source has lost its API key. */
  connect: () => ProcessorCalls;
}

export async function processorOf(ctx: Context, topUp: Pick<TopUp, "sourceId" | "simulated">): Promise<Found> {
  const source = (await loadSources(ctx, [topUp]))(topUp.sourceId);
  if (topUp.simulated) return { source, processor: simulatedProcessor, connect: () => simulatedProcessor.connect(ctx) };
  const { processor } = providerOf(source);
  if (!processor) throw new Error(`The provider of source ${source.slug} cannot charge.`);
  const connect = () => {
    const access = apiAccessOf(ctx, source);
    if (!access) throw new Error(`Source ${source.slug} has no API key.`);
    return processor.connect(access);
  };
  return { source, processor, connect };
}
