// On the server, a component waits for each query that it asks. So no page lists what it needs.
import { ORPCError } from "@orpc/client";
import { QueryClient } from "@tanstack/react-query";
import type { Answer, Handover } from "@/components/serving/handover";
import { isRefusal } from "./errors";
import { callingAs, type Caller } from "./transport";

/** After this the page is sent as it is, and the browser asks for what is missing. */
const WAIT_LIMIT_MS = 3000;

/** Serves one request, and is dropped with it. */
export class ServerQueries extends QueryClient {
  private caller: Caller | undefined;

  constructor(private readonly cookie: string) {
    super();
  }

  override defaultQueryOptions: QueryClient["defaultQueryOptions"] = (given) => {
    const options = super.defaultQueryOptions(given);
    if (given._defaulted) return options;
    const { queryFn, queryHash, enabled } = options;
    const caller = (this.caller ??= { cookie: this.cookie, signal: AbortSignal.timeout(WAIT_LIMIT_MS) });
    const { status = "pending", error } = this.getQueryCache().get(queryHash)?.state ?? {};
    return {
      ...options,
      queryFn: typeof queryFn === "function" ? (context) => callingAs(caller, () => queryFn(context)) : queryFn,
      suspense: enabled !== false && status === "pending",
      gcTime: Infinity,
      retry: false,
      networkMode: "always",
      // A refusal is drawn. Any other failure is drawn as loading, since the browser will try for itself.
      retryOnMount: !isRefusal(error),
    };
  };

  answers(): Handover["answers"] {
    const answers = new Map<string, Answer>();
    for (const { queryHash, state } of this.getQueryCache().getAll()) {
      if (state.status === "success") answers.set(queryHash, { at: state.dataUpdatedAt, data: state.data });
      if (!(state.error instanceof ORPCError) || !isRefusal(state.error)) continue;
      const { code, status, message, data } = state.error as ORPCError<string, unknown>;
      answers.set(queryHash, { at: state.errorUpdatedAt, refusal: { code, status, message, data } });
    }
    return Object.fromEntries(answers);
  }
}
