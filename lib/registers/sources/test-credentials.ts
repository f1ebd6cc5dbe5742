import { z } from "zod";
import type { Source } from "@/db/schema/sources";
import type { Context } from "@/lib/kernel/context";
import { SECOND_MS } from "@/lib/kernel/durations";
import { Refusal } from "@/lib/kernel/refusal";
import { CallFailed } from "@/lib/providers/contract/calls";
import { InvalidData } from "@/lib/providers/contract/provider";
import { ApiFailure, type ApiAccess } from "@/lib/providers/contract/records";
import type { ProviderApi } from "@/lib/providers/contract/api";
import { apiAccessOf } from "./api-access";
import { apiOf } from "./credentials";

const DEADLINE_MS = 15 * SECOND_MS;

const result = z.object({
  key: z.string().nullable().describe("The name of a further key. Null for the source's own credentials."),
  works: z.boolean(),
  notes: z.array(z.string()).describe("Why they do not work, or else what they are not allowed to do."),
});

export const credentialsTestView = z.object({ works: z.boolean(), results: z.array(result) });

async function tryOne(api: ProviderApi, access: ApiAccess, signal: AbortSignal) {
  const fetch: ApiAccess["fetch"] = (url, init) => access.fetch(url, { ...init, signal });
  try {
    return { works: true, notes: await api.test({ ...access, fetch }) };
  } catch (error) {
    if (signal.aborted)
      return { works: false, notes: [`No usable answer came within ${DEADLINE_MS / SECOND_MS} seconds.`] };
    if (!(error instanceof ApiFailure || error instanceof CallFailed || error instanceof InvalidData)) throw error;
    return { works: false, notes: [error.message.replaceAll(access.key, "(the key)")] };
  }
}

/** Tries each of a source's API credentials at the provider. Call it outside any transaction. */
export async function testCredentials(ctx: Context, source: Source): Promise<z.infer<typeof credentialsTestView>> {
  const signal = AbortSignal.timeout(DEADLINE_MS);
  const [api, access] = [apiOf(source), apiAccessOf(ctx, source, signal)];
  if (!api || !access) throw new Refusal(422, "This source has no API credentials to test.");
  const results = await Promise.all(
    [{ name: null }, ...(access.further ?? [])].map(async ({ name, ...credentials }) => ({
      key: name,
      ...(await tryOne(api, { ...access, ...credentials, further: [] }, signal)),
    })),
  );
  return { works: results.every(({ works }) => works), results };
}
