import { QueryCache, QueryClient } from "@tanstack/react-query";
import { needOf, statusOf } from "./errors";

const RETRIES_MAX = 2;

export function createQueryClient(onSignedOut: () => void) {
  return new QueryClient({
    queryCache: new QueryCache({
      onError(error) {
        const { pathname, search } = window.location;
        if (needOf(error) === "second_factor") return window.location.replace("/second-factor");
        if (statusOf(error) !== 401 || pathname === "/sign-in") return;
        onSignedOut();
        // A full load, so that nothing of the ended session stays in memory.
        window.location.replace(
          pathname === "/" ? "/sign-in" : `/sign-in?next=${encodeURIComponent(pathname + search)}`,
        );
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
