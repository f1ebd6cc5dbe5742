import { ORPCError } from "@orpc/client";
import { QueryCache, QueryClient } from "@tanstack/react-query";
import type { Handover } from "@/components/serving/handover";
import { statusOf, wayInAfter } from "./errors";

const RETRIES_MAX = 2;

/** The browser's queries. Those of a page that has just come start from the server's answers. */
export class BrowserQueries extends QueryClient {
  private answers: Handover["answers"] = {};

  constructor(onSignedOut: () => void) {
    super({
      queryCache: new QueryCache({
        onError(error) {
          const { pathname, search } = window.location;
          const wayIn = wayInAfter(error, pathname + search);
          if (!wayIn || pathname === "/sign-in") return;
          onSignedOut();
          // A full load, so that nothing of the ended session stays in memory.
          window.location.replace(wayIn);
        },
      }),
      defaultOptions: {
        // A self-hosted service is often reachable while the browser believes that it is offline.
        queries: {
          networkMode: "always",
          retry: (failures, error) => failures < RETRIES_MAX && (statusOf(error) ?? 500) >= 500,
        },
        mutations: { networkMode: "always" },
      },
    });
  }

  /** What is on show follows changes by itself. What an earlier page left behind gives way. */
  takeOver(answers: Handover["answers"]): void {
    this.answers = answers;
    this.removeQueries({ predicate: (query) => query.queryHash in answers && query.getObserversCount() === 0 });
  }

  /** Once the page is drawn. What opens later, such as a dialog, must read for itself. */
  forgetAnswers(): void {
    this.answers = {};
    // By a server's clock that is ahead of this one, its answers would count as fresh for too long.
    for (const query of this.getQueryCache().getAll())
      if (query.state.dataUpdatedAt > Date.now()) query.setState({ dataUpdatedAt: Date.now() });
  }

  // Not `hydrate`, whose queries would be kept for five minutes even where a preview asks never to be kept.
  override defaultQueryOptions: QueryClient["defaultQueryOptions"] = (given) => {
    const options = super.defaultQueryOptions(given);
    const answer = this.answers[options.queryHash];
    if (!answer || given._defaulted) return options;
    if ("data" in answer)
      return { ...options, initialData: answer.data as never, initialDataUpdatedAt: answer.at, refetchOnMount: false };
    const cache = this.getQueryCache();
    const error = new ORPCError(answer.refusal.code, answer.refusal) as never;
    if (!cache.get(options.queryHash)) cache.build(this, options).setState({ status: "error", error });
    return { ...options, retryOnMount: false };
  };
}
