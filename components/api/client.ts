import { createORPCClient } from "@orpc/client";
import { RPCLink } from "@orpc/client/fetch";
import type { InferRouterInputs, InferRouterOutputs, RouterClient } from "@orpc/server";
import { createTanstackQueryUtils } from "@orpc/tanstack-query";
import { REQUEST_ID_HEADER } from "@/lib/kernel/http";
import type { router } from "@/lib/service/operations/router";
import { nextRequestId } from "./attempt";
import { apiOrigin, send } from "./transport";

export type Inputs = InferRouterInputs<typeof router>;
export type Outputs = InferRouterOutputs<typeof router>;

/** Calls an operation: `client.sources.list({})`. */
export const client: RouterClient<typeof router> = createORPCClient(
  new RPCLink({
    url: () => `${apiOrigin()}/api/rpc`,
    headers: (_, path) => ({ [REQUEST_ID_HEADER]: nextRequestId(path.join(".")) }),
    fetch: (request) =>
      send(request).catch((error: unknown) => {
        // Each browser has its own words for a network failure, and none names the cause.
        throw error instanceof TypeError ? new Error("Quittance cannot be reached.") : error;
      }),
  }),
);

/** The same operations for React Query: `useQuery(api.sources.list.queryOptions({ input }))`. */
export const api = createTanstackQueryUtils(client);

/** The REST address of a download, with the values that are set as its query. */
export function restUrl(path: string, values: Record<string, string | Date | undefined> = {}) {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(values)) {
    if (value !== undefined) query.set(name, value instanceof Date ? value.toISOString() : value);
  }
  return `/api/v1${path}${query.size > 0 ? `?${query.toString()}` : ""}`;
}
